[(method_declaration name: (_) @name) (local_function_statement name: (_) @name)] @function
[(constructor_declaration name: (_) @name) (destructor_declaration name: (_) @name)] @function
(operator_declaration "operator" @name) @function
(interface_declaration name: (_) @name) @interface
[(class_declaration name: (_) @name) (struct_declaration name: (_) @name) (record_declaration name: (_) @name)] @type
[(enum_declaration name: (_) @name) (delegate_declaration name: (_) @name)] @type
[(property_declaration name: (_) @name) (event_declaration name: (_) @name) (enum_member_declaration name: (_) @name)] @variable
(field_declaration (variable_declaration (variable_declarator name: (_) @name) @variable))
(event_field_declaration (variable_declaration (variable_declarator name: (_) @name) @variable))
(global_statement (local_declaration_statement (variable_declaration (variable_declarator name: (_) @name) @variable)))
(record_declaration (parameter_list (parameter name: (_) @name) @variable))

;;; References

; Imports
(namespace_declaration name: (_) @name @importing body: (_) @contents) @namespace
(file_scoped_namespace_declaration name: (_) @name @importing) @namespace
(using_directive) @importing
(using_directive name: (_) @name (_) @value) @import
(using_directive !name (_) @value) @wildcard

; Declarations
(base_list [(identifier) (qualified_name) (generic_name)] @base)
(primary_constructor_base_type type: (_) @base)
(type_parameter name: (_) @name) @type_parameter
(type_parameter_constraints_clause . (identifier) @name (type_parameter_constraint type: (_) @declared)) @type_parameter
(type_parameter_constraints_clause . (identifier) @name @type_parameter)
[(method_declaration returns: (_) @returns) (local_function_statement type: (_) @returns)]
[(property_declaration type: (_) @declared name: (_) @name) (event_declaration type: (_) @declared name: (_) @name)]
(enum_member_declaration name: (_) @name) @this @value
[(lambda_expression) (anonymous_method_expression) (indexer_declaration) (conversion_operator_declaration)] @closure
(accessor_declaration) @closure

; Parameters and variables. An extension's receiver is not counted among the parameters, as a call does not pass it.
(parameter (modifier) @_this type: (_) @extends @declared name: (_) @name (#eq? @_this "this")) @local
(parameter type: (_) @declared name: (_) @name)
(record_declaration (parameter_list (parameter name: (_) @name) @field))
((parameter name: (_) @name) @parameter (#not-match? @parameter "\\bthis\\s"))
(parameter_list type: (_) @declared . name: (_) @name @parameter)
(implicit_parameter) @name @parameter
(variable_declaration type: (_) @declared (variable_declarator name: (_) @name) @local)
(variable_declarator name: (_) @name "=" . (_) @value)
(assignment_expression
  left: (declaration_expression (parenthesized_variable_designation name: (_) @name) @among) right: (_) @value) @local
(foreach_statement type: (_) @declared left: (identifier) @name right: (_) @each @local)
(foreach_statement left: (declaration_expression (parenthesized_variable_designation name: (_) @name) @among) right: (_) @each @local)
(parenthesized_variable_designation name: (_) @name) @local
[(declaration_expression type: (_) @declared name: (_) @name) (catch_declaration type: (_) @declared name: (_) @name)] @local
[(declaration_pattern type: (_) @declared name: (_) @name) (recursive_pattern type: (_)? @declared name: (_) @name)] @local
(from_clause name: (_) @name (_) @each .) @local
(join_clause name: (_) @name . (_) @each @local)
(let_clause name: (_) @name (_) @value .) @local
[(join_into_clause name: (_) @name @local) (query_expression name: (_) @name @local)]
[(labeled_statement . (identifier) @name) (tuple_element name: (_) @name)] @ignore
(anonymous_object_creation_expression (identifier) @name @ignore . "=")
[(block) (for_statement) (foreach_statement) (using_statement) (catch_clause) (switch_section)] @block
[(switch_expression_arm) (query_expression) (arrow_expression_clause)] @block

; Labels
(object_creation_expression type: (_) @of initializer: (initializer_expression (assignment_expression left: (identifier) @label)))
(object_creation_expression type: (_) @of arguments: (argument_list (argument name: (_) @label)))
(implicit_object_creation_expression (initializer_expression (assignment_expression left: (identifier) @label)))
(assignment_expression left: (_) @of right: (initializer_expression (assignment_expression left: (identifier) @label)))
(with_expression . (_) @of (with_initializer . (identifier) @label))
(attribute_argument name: (_) @label)
(subpattern . (identifier) @label . (_))
(argument name: (_) @name @ignore)

; In `a?.b.c()`, the grammar puts `.b` at the bottom of the rest of the chain.
(conditional_access_expression condition: (_) @of [
  (member_binding_expression name: (identifier) @property) @member
  (conditional_access_expression condition: (member_binding_expression name: (identifier) @property) @member)
  (member_access_expression expression: (member_binding_expression name: (identifier) @property) @member)
  (invocation_expression function: [
    (member_binding_expression name: (identifier) @property) @member
    (member_binding_expression name: (generic_name (identifier) @property @member))
    (member_access_expression expression: (member_binding_expression name: (identifier) @property) @member)
    (member_access_expression expression: (invocation_expression function: (member_binding_expression name: (identifier) @property) @member))
  ])
  (conditional_access_expression condition: (invocation_expression function: (member_binding_expression name: (identifier) @property) @member))
])
(member_binding_expression "." @of name: (identifier) @property) @member
(member_binding_expression "." @of name: (generic_name (identifier) @property @member))
(conditional_access_expression (_) @of .) @same
(element_binding_expression "[" @of) @apply

; Expressions and types
(invocation_expression function: (_) @callee arguments: (_) @items) @call
(object_creation_expression type: (_) @callee arguments: (_)? @items) @new
(variable_declaration type: (_) @callee (variable_declarator (implicit_object_creation_expression (argument_list) @items) @new))
(implicit_object_creation_expression "new" @of) @same
(attribute name: (_) @callee) @new
(member_access_expression expression: (predefined_type) @of name: (identifier) @property) @member @static
(member_access_expression expression: _ @of name: (identifier) @property) @member
(member_access_expression expression: _ @of name: (generic_name (identifier) @property @member))
(qualified_name qualifier: (_) @of name: (identifier) @property) @member @static
(qualified_name qualifier: (_) @of name: (generic_name (identifier) @property @member)) @static
(alias_qualified_name "::" @of @path name: (identifier) @property) @member
(alias_qualified_name alias: (_) @name @ignore)
[(member_access_expression name: (generic_name) @of) (qualified_name name: (generic_name) @of)] @same
(generic_name (identifier) @of (type_argument_list) @items) @apply
(element_access_expression expression: _ @of) @apply
[(cast_expression type: (_) @of) (as_expression right: (_) @of) (default_expression type: (_) @of)] @cast
[(argument (_) @of .) (tuple_element type: (_) @of) (with_expression . (_) @of) (assignment_expression left: (_) @of)] @same
(await_expression (_) @of) @unwrap
(binary_expression operator: "??") @either
(conditional_expression consequence: _ @item alternative: _ @item) @either
[(tuple_expression) (tuple_type)] @tuple
(array_type type: (_) @item) @list
(array_creation_expression type: (_) @of) @same
(implicit_array_creation_expression (initializer_expression . (_) @item)) @list
"this" @this
"base" @super
[(null_literal) (throw_expression)] @nothing
[(string_literal) (verbatim_string_literal) (raw_string_literal) (interpolated_string_expression)] @literal
[(character_literal) (integer_literal) (real_literal) (boolean_literal) (typeof_expression)] @literal
[(identifier) (predefined_type)] @reference
