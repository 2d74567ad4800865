[(function_definition name: (_) @name) (method_declaration name: (_) @name)] @function
(interface_declaration name: (_) @name) @interface
[(class_declaration name: (_) @name) (trait_declaration name: (_) @name) (enum_declaration name: (_) @name)] @type
[(const_element . (name) @name) (enum_case name: (_) @name) (property_element name: (variable_name (name) @name))] @variable
(property_promotion_parameter name: (variable_name (name) @name)) @field
(function_call_expression
  function: (_) @_define
  arguments: (arguments . (argument [(string . (string_content) @name .) (encapsed_string . (string_content) @name .)]))
  (#any-of? @_define "define" "\\define")) @field @global

;;; References

; Imports
(namespace_definition name: (_) @name body: (_)? @contents) @namespace
(namespace_definition name: (_) @importing)
(namespace_use_declaration) @importing
(namespace_use_declaration (namespace_name) @prefix body: (_) @group)
(namespace_use_clause . (_) @value alias: (_) @name) @import
(namespace_use_clause . [(name) @name (qualified_name (name) @name)] @value !alias) @import
[
  (require_expression [(string) @path (binary_expression right: (string) @path)])
  (require_once_expression [(string) @path (binary_expression right: (string) @path)])
  (include_expression [(string) @path (binary_expression right: (string) @path)])
  (include_once_expression [(string) @path (binary_expression right: (string) @path)])
]

; Members. A property is named without its `$`, and a variable with it.
[(base_clause (_) @base) (class_interface_clause (_) @base) (use_declaration [(name) (qualified_name)] @base)]
(anonymous_class) @record
(property_declaration type: (_) @declared (property_element name: (variable_name (name) @name)))
(property_promotion_parameter type: (_) @declared name: (variable_name (name) @name))
(property_element name: (_) @name @ignore)
(enum_case name: (_) @name) @this @value
(method_declaration
  name: (_) @_constructor
  body: (compound_statement (expression_statement (assignment_expression
    left: (member_access_expression object: (variable_name) @_this name: (name) @name)
    right: (_) @value) @field))
  (#eq? @_constructor "__construct") (#eq? @_this "$this"))
[(function_definition return_type: (_) @returns) (method_declaration return_type: (_) @returns)]
[(anonymous_function return_type: (_) @returns) (arrow_function return_type: (_) @returns)]
[(return_statement (_) @returned) (arrow_function body: (_) @returned)]
[(anonymous_function) (arrow_function)] @closure
(use_as_clause . (name) @property @member)
(use_as_clause (_) (name) @name @ignore .)

; Parameters and variables
(simple_parameter type: (_)? @declared name: (_) @name) @parameter
(property_promotion_parameter type: (_)? @declared name: (variable_name) @name) @parameter
(variadic_parameter type: (_) @item name: (_) @name) @parameter @list @declared
(variadic_parameter name: (_) @name) @parameter
(assignment_expression left: (variable_name) @name right: (_) @value) @local
(assignment_expression left: (list_literal (variable_name) @name)) @local
(static_variable_declaration name: (_) @name) @local
(foreach_statement . (_) @each . [(variable_name) @name (by_ref (variable_name) @name) (pair (_) (variable_name) @name)] @local)
(foreach_statement (pair . (variable_name) @name) @local)
(foreach_statement (list_literal (variable_name) @name) @local)
(catch_clause type: (_) @declared name: (_) @name @local)
(if_statement
  condition: (parenthesized_expression (binary_expression left: (variable_name) @name operator: "instanceof" right: (_) @declared)) @narrowed
  body: (compound_statement) @within
  (#not-eq? @name "$this"))
[(goto_statement (name) @name) (named_label_statement (name) @name)] @ignore
(compound_statement) @block

; Expressions and types
(object_creation_expression . (_) @of (arguments (argument name: (_) @label)))
(argument name: (_) @name @ignore)
(argument (_) @of .) @same
(function_call_expression function: (_) @callee arguments: (_) @items) @call
(object_creation_expression . (anonymous_class) @of) @same
(object_creation_expression . (_) @callee (arguments)? @items) @new
(attribute . (_) @callee) @new
(member_call_expression object: (_) @of name: (name) @property @member @callee arguments: (_) @items) @call
(nullsafe_member_call_expression object: (_) @of name: (name) @property @member @callee arguments: (_) @items) @call
(scoped_call_expression scope: (_) @of name: (name) @property @member @callee arguments: (_) @items) @call
(member_access_expression object: (_) @of name: (name) @property) @member
(nullsafe_member_access_expression object: (_) @of name: (name) @property) @member
(scoped_property_access_expression scope: (_) @of name: (variable_name (name) @property)) @member
(class_constant_access_expression . (_) @of (name) @property .) @member
; A callable, as in `[$this, 'handle']`.
(array_creation_expression
  . (array_element_initializer . (_) @of .) . (array_element_initializer . (string (string_content) @property @member) .) .
  (#match? @of "^\\$this$|::class$"))
(qualified_name . "\\" @of @path . (namespace_name . (name) @property @member))
(qualified_name . "\\" @of @path . (name) @property) @member
(qualified_name (namespace_name) @of (name) @property) @member
(namespace_name (name) @of . (name) @property @member)
(namespace_name (name) @of .) @same
(subscript_expression . (_) @of) @apply
(assignment_expression right: (_) @of) @same
(binary_expression operator: "??") @either
(conditional_expression body: (_) @item alternative: (_) @item) @either
(conditional_expression condition: (_) @item !body alternative: (_) @item) @either
[(union_type) (intersection_type) (type_list)] @either
(array_creation_expression) @list
((variable_name) @this (#eq? @this "$this"))
([(relative_scope) (name)] @this_type (#any-of? @this_type "self" "static"))
((relative_scope) @super (#eq? @super "parent"))
[(null) (throw_expression)] @nothing
((primitive_type) @nothing (#any-of? @nothing "void" "null" "false"))
((primitive_type) @literal (#any-of? @literal "string" "int" "float" "bool"))
[(string) (encapsed_string) (heredoc) (integer) (float) (boolean)] @literal
; The `name` in `$name` is none on its own.
(variable_name (name) @literal)
[(name) (variable_name)] @reference
