[(function_definition name: (_) @name) (function_declaration name: (_) @name)] @function
(trait_definition name: (_) @name) @interface
[(class_definition name: (_) @name) (object_definition name: (_) @name) (enum_definition name: (_) @name)] @type
; These are variables to the index, so that each is not a chunk of its own.
[(type_definition name: (_) @name) (simple_enum_case name: (_) @name) (full_enum_case name: (_) @name)] @variable
[(class_parameter name: (_) @name) (given_definition name: (_) @name)] @variable
[(val_declaration name: (_) @name) (var_declaration name: (_) @name)] @variable
(val_definition pattern: [(identifier) @name (identifiers (identifier) @name) (tuple_pattern (identifier) @name)]) @variable
(var_definition pattern: [(identifier) @name (identifiers (identifier) @name) (tuple_pattern (identifier) @name)]) @variable
; A block's values are local, even where no function is around it.
[(block) (indented_block) (case_block) (lambda_expression)] @locals

;;; References

; Packages and imports
(package_clause name: (_) @name body: (_) @contents) @namespace
(package_object name: (_) @name body: (_) @contents) @namespace
(package_clause name: (_) @name) @namespace @nests
(package_identifier (identifier) @name @ignore)
[(import_declaration) (export_declaration)] @importing
(import_declaration (identifier) @of . "." . (identifier) @property @member)
(import_declaration (identifier) @name @value @import .)
(import_declaration (identifier) @name @value @import . ",")
(import_declaration (identifier) @value . [(namespace_wildcard) @wildcard (namespace_selectors (namespace_wildcard) @wildcard)])
(import_declaration (identifier) @of . (namespace_selectors (identifier) @property @member))
(namespace_selectors (identifier) @name @value @import)
(import_declaration (identifier) @of . (namespace_selectors (_ name: (identifier) @property @member @value alias: (identifier) @name) @import))
(import_declaration (identifier) @of . (as_renamed_identifier name: (identifier) @property @member @value alias: (identifier) @name) @import)
(export_declaration) @unread

; Types
(type_definition name: (_) @name type: (_)? @value) @type
(full_enum_case name: (_) @name) @type
(simple_enum_case name: (_) @name) @this @value
(extends_clause type: [(type_identifier) (generic_type) (stable_type_identifier)] @base)
(compound_type) @either
(self_type . (identifier) @name) @receiver
; A trait has the members of its self type, but does not extend it.
(self_type (identifier) . (_) @of) @cast @base
(instance_expression [(type_identifier) @base (generic_type) @base (stable_type_identifier) @base (compound_type (_) @base)] (template_body)) @record
(given_definition return_type: (_) @base body: (with_template_body)) @record
(type_parameters name: (identifier) @name @type_parameter)
(type_parameters name: (identifier) @name . bound: (upper_bound type: (_) @declared))
[(covariant_type_parameter name: (_) @name) (contravariant_type_parameter name: (_) @name)] @type_parameter
(extension_definition parameters: (parameters . (parameter type: (_) @owner)) (function_definition name: (_) @name))
(class_definition
  (modifiers "implicit")
  class_parameters: (class_parameters . (class_parameter type: (_) @owner))
  body: (template_body (function_definition name: (_) @name)))

; Parameters and variables
(extension_definition parameters: (parameters (parameter name: (_) @name))) @within
[(parameter name: (_) @name type: (_) @declared) (binding name: (_) @name type: (_)? @declared)] @parameter
(lambda_expression parameters: (identifier) @name @parameter)
[(class_parameter name: (_) @name type: (_) @declared) (given_definition name: (_) @name return_type: (_) @declared)]
[(val_declaration name: (_) @name type: (_) @declared) (var_declaration name: (_) @name type: (_) @declared)]
[(val_definition pattern: (identifier) @name type: (_) @declared) (var_definition pattern: (identifier) @name type: (_) @declared)]
[(val_definition pattern: (identifier) @name value: (_) @value) (var_definition pattern: (identifier) @name value: (_) @value)]
(val_definition pattern: (tuple_pattern (identifier) @name) @among value: (_) @value)
(template_body [(val_definition pattern: (identifier) @name) (var_definition pattern: (identifier) @name)] @field)
(enumerator . (identifier) @name "<-" (_) @each) @local
(enumerator . (identifier) @name "=" (_) @value) @local
(typed_pattern pattern: (identifier) @name type: (_) @declared) @local
(capture_pattern name: (identifier) @name @local)
; In a pattern, a name with a capital is a constant.
([
  (case_clause pattern: (identifier) @name @local)
  (case_class_pattern (identifier) @name @local)
  (tuple_pattern (identifier) @name @local)
  (infix_pattern left: (identifier) @name @local)
  (infix_pattern right: (identifier) @name @local)
] (#match? @name "^[a-z_]"))
[(function_definition return_type: (_) @returns) (function_declaration return_type: (_) @returns)]
(function_definition body: (_) @returned)
(lambda_expression) @closure
[(block) (indented_block) (case_clause) (for_expression)] @block

; Expressions
((identifier) @this (#eq? @this "this"))
((identifier) @super (#eq? @super "super"))
(call_expression function: (_) @of arguments: (arguments (assignment_expression left: (identifier) @label)))
(arguments (assignment_expression left: (identifier) @label))
(call_expression function: (_) @callee arguments: (arguments) @items) @call
(call_expression function: (_) @callee arguments: (block . (lambda_expression) @trailing .)) @call
(call_expression function: (_) @callee) @call
(instance_expression . [(type_identifier) (generic_type) (stable_type_identifier)] @callee) @new
(infix_expression left: (_) @of operator: (identifier) @property @member @callee right: (_) @item) @call
(postfix_expression (_) @of . (identifier) @property) @member
(field_expression value: (_) @of field: (identifier) @property) @member
[(stable_type_identifier (_) @of . (_) @property) (stable_identifier (_) @of . (_) @property)] @member
(projected_type type: (_) @of selector: (_) @property) @member
(generic_function function: (field_expression field: (_) @_cast) type_arguments: (_) @of (#eq? @_cast "asInstanceOf")) @cast
[(generic_type type: (_) @of type_arguments: (_) @items) (generic_function function: (_) @of type_arguments: (_) @items)] @apply
(ascription_expression type: (_) @of) @cast
(repeated_parameter_type type: (_) @item) @list
[(block (_) @of .) (indented_block (_) @of .)] @same
(if_expression consequence: (_) @item alternative: (_) @item) @either
[(tuple_expression) (tuple_type)] @tuple
(null_literal) @nothing
[(string) (interpolated_string_expression) (integer_literal) (floating_point_literal) (boolean_literal)] @literal
[(identifier) (type_identifier)] @reference
