[(method_declaration name: (_) @name) (annotation_type_element_declaration name: (_) @name)] @function
[(constructor_declaration name: (_) @name) (compact_constructor_declaration name: (_) @name)] @function
(interface_declaration name: (_) @name) @interface
[(class_declaration name: (_) @name) (enum_declaration name: (_) @name)] @type
[(record_declaration name: (_) @name) (annotation_type_declaration name: (_) @name)] @type
(field_declaration declarator: (variable_declarator name: (_) @name)) @variable
(constant_declaration declarator: (variable_declarator name: (_) @name)) @variable
(enum_constant name: (_) @name) @variable
(record_declaration parameters: (formal_parameters (formal_parameter name: (_) @name) @variable))
(lambda_expression) @closure

;;; References

(package_declaration [(identifier) (scoped_identifier)] @name) @namespace
[(import_declaration) (package_declaration)] @importing
(import_declaration (scoped_identifier name: (_) @name) @value .) @import
(import_declaration (_) @value . (asterisk)) @wildcard

(field_declaration type: (_) @declared declarator: (variable_declarator name: (_) @name)) @field
(constant_declaration type: (_) @declared declarator: (variable_declarator name: (_) @name)) @field
(enum_constant name: (_) @name) @field @this @value
(enum_constant body: (_) @record)
; A record's component is read as a field inside it, and called as a method outside.
(record_declaration parameters: (formal_parameters (formal_parameter name: (_) @name) @field @callable))
(formal_parameter type: (_) @declared name: (_) @name) @parameter
(spread_parameter (_) @item . (variable_declarator name: (_) @name)) @parameter @list @declared
(lambda_expression parameters: [(identifier) @name @parameter (inferred_parameters (identifier) @name @parameter)])
(type_parameter (type_identifier) @name (type_bound . (_) @declared)?) @type_parameter
(local_variable_declaration type: (_) @declared declarator: (variable_declarator name: (_) @name @local))
(variable_declarator name: (_) @name value: (_) @value)
(enhanced_for_statement type: (_) @declared name: (_) @name value: (_) @each @local)
(resource type: (_) @declared name: (_) @name value: (_) @value) @local
(catch_formal_parameter (catch_type) @declared name: (_) @name) @local
(instanceof_expression right: (_) @declared name: (_) @name) @local
(type_pattern (_) @declared . (identifier) @name) @local
(record_pattern_component (_) @declared . (identifier) @name) @local
[(labeled_statement . (identifier) @name) (break_statement (identifier) @name) (continue_statement (identifier) @name)] @ignore
(method_declaration type: (_) @returns)
(superclass (_) @base)
[(super_interfaces (type_list (_) @base)) (extends_interfaces (type_list (_) @base))]
(object_creation_expression type: (_) @base (class_body)) @record
[(block) (constructor_body) (for_statement) (enhanced_for_statement) (catch_clause) (try_with_resources_statement) (switch_rule)] @block

; A case may name an enum's constant without its type.
(switch_label (identifier) @label)
(annotation name: (_) @of arguments: (_ (element_value_pair key: (_) @label)))
(method_invocation object: (_) @of name: (_) @property @member)
(method_invocation name: (_) @callee arguments: (_) @items) @call
(object_creation_expression type: (_) @callee arguments: (_) @items) @new
(explicit_constructor_invocation constructor: (_) @callee arguments: (_) @items) @call
(method_reference . (_) @of (identifier) @property @member @callee .) @new
(method_reference . (_) @callee "new") @new
(field_access object: (_) @of field: (this)) @cast
(field_access object: (_) @of field: (identifier) @property) @member
(scoped_identifier scope: (_) @of name: (_) @property) @member
(scoped_type_identifier . (_) @of (type_identifier) @property .) @member
(generic_type (_) @of (type_arguments) @items) @apply
(array_access array: (_) @of) @apply
(cast_expression type: (_) @of) @cast
(annotated_type (_) @of .) @same
(assignment_expression left: (_) @of) @same
(ternary_expression consequence: (_) @item alternative: (_) @item) @either
(catch_type) @either
[(array_type element: (_) @item) (array_creation_expression type: (_) @item)] @list
(this) @this
(super) @super
[(null_literal) (void_type)] @nothing
[(string_literal) (character_literal) (decimal_integer_literal) (decimal_floating_point_literal) (true) (false)] @literal
[(binary_expression) (unary_expression) (integral_type) (floating_point_type) (boolean_type)] @literal
[(identifier) (type_identifier)] @reference
