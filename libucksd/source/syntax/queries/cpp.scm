; `for_each(item, items) {` in a body uses a macro.
(compound_statement
  (function_definition !type declarator: (function_declarator declarator: (identifier) @name @callee) @call) @ignore)
(class_specifier name: (_) @name body: (_)) @type
[(alias_declaration name: (_) @name) (concept_definition name: (_) @name)] @variable
(field_declaration_list (declaration declarator: (_) @declarator) @variable)
(template_declaration (declaration declarator: (_) @declarator) @variable)

;;; References

; What an inline namespace holds is also in the one around it.
((namespace_definition name: (_) @name body: (_) @contents) @namespace (#not-match? @namespace "^inline"))
(namespace_definition name: (_) @name @ignore)
(nested_namespace_specifier (namespace_identifier) @name @ignore)
(namespace_definition !name body: (_ [
  (function_definition declarator: (_) @declarator)
  (declaration declarator: (_) @declarator)
  (class_specifier name: (_) @name)
  (struct_specifier name: (_) @name)
] @private))
(using_declaration "namespace" (_) @value) @wildcard
(using_declaration "enum" (_) @value) @wildcard
(
  (using_declaration (qualified_identifier) @name @value) @import
  (#not-match? @import "^using\\s+(namespace|enum)\\b|\\b(\\w+)(<.*>)?::\\2\\s*;"))
(namespace_alias_definition name: (_) @name (_) @value .) @import
(nested_namespace_specifier) @reference

; `TEST(a, b) {` uses a macro.
(
  [
    (function_definition !type declarator: (function_declarator declarator: (identifier) @name @callee) @call) @closure
    (declaration !type declarator: (function_declarator declarator: (identifier) @name @callee) @call)
  ] @ignore
  (#match? @name "^[A-Z][A-Z\\d_]{3,}$"))
(
  [
    (field_declaration_list (declaration declarator: (_) @declarator) @function)
    (template_declaration (declaration type: (_)? @returns declarator: (_) @declarator) @function)
  ]
  (#match? @declarator "^(?:[^(=\\[{]*|[^(]*operator[^(]*)\\((?!\\s*[*&])"))
(friend_declaration (declaration declarator: (_) @declarator) @ignore @closure)
(friend_declaration (function_definition declarator: (_) @declarator) @leaks)
(alias_declaration name: (_) @name type: (_) @value) @type
(concept_definition name: (_) @name) @type
(template_declaration
  parameters: (_ [
    (type_parameter_declaration (type_identifier) @name)
    (variadic_type_parameter_declaration (type_identifier) @name)
    (optional_type_parameter_declaration name: (_) @name)
    (parameter_declaration declarator: (identifier) @name)
    (optional_parameter_declaration declarator: (identifier) @name)
  ] @type_parameter)
  [
    (function_definition) (class_specifier body: (_)) (struct_specifier body: (_)) (alias_declaration)
    (declaration declarator: (function_declarator))
  ] @within)
(parameter_list [
  (optional_parameter_declaration type: (_) @declared declarator: (_) @declarator)
  (variadic_parameter_declaration type: (_) @declared declarator: (_) @declarator)
] @parameter)
(for_range_loop declarator: (reference_declarator (structured_binding_declarator (identifier) @name)) right: (_) @local)
(for_range_loop type: (_) @declared declarator: (_) @declarator right: (_) @each @local)
; The value is the whole and not a part, so these names are given one that is unknown.
(structured_binding_declarator "[" @value @declared (identifier) @name) @local
(condition_clause value: (declaration declarator: (_) @declarator value: (_) @value))
(lambda_capture_initializer left: (_) @name right: (_) @value) @local
(trailing_return_type (_) @returns)
(base_class_clause [(type_identifier) (template_type) (qualified_identifier)] @base)
(lambda_expression) @closure
[(for_range_loop) (if_statement) (while_statement)] @block

; The last part of a name that is being defined is not a use.
(destructor_name (identifier) @name @ignore)
(function_declarator declarator: [
  (template_function name: (_) @nothing)
  (qualified_identifier name: [
    (identifier) @nothing
    (qualified_identifier name: [(identifier) @nothing (qualified_identifier name: (identifier) @nothing)])
  ])
])
(init_declarator declarator: (qualified_identifier name: (identifier) @nothing))

; `a::b::c` is parsed as `a::(b::c)`, so each name is marked as a member of the scope before it.
(qualified_identifier !scope name: [
  (identifier) @reference
  (type_identifier) @reference
  (template_function name: (_) @reference)
  (qualified_identifier scope: (namespace_identifier) @reference)
]) @outermost
(qualified_identifier scope: (_) @of name: [
  (identifier) @property @member
  (type_identifier) @property @member
  (field_identifier) @property @member
  (template_type name: (_) @property @member)
  (template_function name: (_) @property @member)
  (template_method name: (_) @property @member)
  (dependent_name (template_function name: (_) @property @member))
  (qualified_identifier scope: [(namespace_identifier) @property @member (template_type name: (_) @property @member)])
])
(qualified_identifier name: (_) @of) @same

; An arrow stands for what a smart pointer holds.
(field_expression argument: (_) @of operator: "->" @unwrap)
(pointer_expression operator: "*" argument: (_) @of) @unwrap
(field_expression operator: "->" @of field: (field_identifier) @property) @member
(field_expression operator: "->" @of field: [
  (template_method name: (_) @property @member)
  (dependent_name (template_method name: (_) @property @member))
])
(field_expression argument: (_) @of field: [
  (template_method name: (_) @property @member)
  (dependent_name (template_method name: (_) @property @member))
])
(field_expression field: [(template_method) (dependent_name) (qualified_identifier)] @of) @same
(field_initializer . (field_identifier) @property @member (#match? @property "^[^A-Z]"))
(field_initializer . (_) @callee (#match? @callee "^[A-Z]")) @call
(
  (call_expression function: (template_function name: (_) @_cast arguments: (_ (type_descriptor) @of))) @cast
  (#match? @_cast "_cast$"))
[(template_type name: (_) @of arguments: (_) @items) (template_function name: (_) @of arguments: (_) @items)] @apply
(template_method name: (_) @of arguments: (_) @items) @apply
(subscript_expression argument: (_) @of) @apply
[(new_expression type: (_) @callee)
 (compound_literal_expression type: [(type_identifier) (qualified_identifier) (template_type)] @callee)] @new
(declaration type: (_) @callee declarator: (init_declarator value: (argument_list) @items @new))
(class_specifier name: (_) @of) @same
(this) @this
(namespace_identifier) @reference
