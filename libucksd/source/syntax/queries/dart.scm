; The grammar puts a body beside its signature, and each link of `a.b().c` beside the one before.
[(class_definition name: (_) @name) (enum_declaration name: (_) @name) (mixin_declaration (identifier) @name)] @type
[(class_definition (mixin_application_class . (identifier) @name)) (extension_type_declaration name: (_) @name)] @type
[(type_alias "typedef" . (type_identifier) @name "=")
 (type_alias (type_identifier) @name . (formal_parameter_list))] @type
(extension_declaration "on" . (type_identifier) @name) @extension
(extension_declaration name: (_) @name @variable)
(
  (method_signature [
    (function_signature name: (_) @name)
    (getter_signature name: (_) @name)
    (setter_signature name: (_) @name)
    (operator_signature "operator" @name)
    (constructor_signature (identifier) @name . (formal_parameter_list))
    (factory_constructor_signature (identifier) @name . (formal_parameter_list))
  ]) @function
  .
  (function_body) @end)
(program
  [(function_signature name: (_) @name) (getter_signature name: (_) @name) (setter_signature name: (_) @name)] @function
  .
  (function_body) @end)
(lambda_expression parameters: (function_signature name: (_) @name)) @function
(declaration [
  (function_signature name: (_) @name)
  (getter_signature name: (_) @name)
  (setter_signature name: (_) @name)
  (operator_signature "operator" @name)
  (constructor_signature (identifier) @name . (formal_parameter_list))
  (constant_constructor_signature (identifier) @name . (formal_parameter_list))
  (factory_constructor_signature (identifier) @name . (formal_parameter_list))
  (redirecting_factory_constructor_signature (identifier) @name . (formal_parameter_list))
]) @function
[(function_signature name: (_) @name) (getter_signature name: (_) @name) (setter_signature name: (_) @name)] @function
(initialized_identifier_list (initialized_identifier . (identifier) @name) @variable)
[(static_final_declaration . (identifier) @name) (enum_constant name: (_) @name)] @variable
(representation_declaration name: (_) @name) @variable

;;; References

(import_specification (configurable_uri (uri) @from) . (identifier) @name) @import
((import_specification (configurable_uri (uri) @from)) @wildcard
  (#not-match? @wildcard "['\")]\\s+(deferred\\s+)?as\\s"))
[(library_export (configurable_uri (uri) @from)) (part_directive (uri) @from)] @wildcard @export
[(part_directive (uri) @from) (part_of_directive (uri) @from)] @wildcard
(configuration_uri (uri) @path)
[
  (import_specification (configurable_uri (uri) @of @path) (combinator (identifier) @property @member))
  (library_export (configurable_uri (uri) @of @path) (combinator (identifier) @property @member))
] @importing
(dotted_identifier_list (identifier) @name) @ignore

(getter_signature name: (_) @name) @getter
(setter_signature name: (_) @name) @getter
(enum_constant name: (_) @name) @this @value
(type_alias "typedef" . (type_identifier) @name "=" (_) @value .)
(type_parameter . (type_identifier) @name (type_bound (type_identifier) @declared)?) @type_parameter
(formal_parameter (_) @declared . (identifier) @name) @parameter
(formal_parameter (identifier) @name) @parameter
[(constructor_param (this) @of (identifier) @property @member)
 (super_formal_parameter (super) @of (identifier) @property @member)]
(field_initializer . (this)? . (identifier) @property @member)
(typed_identifier (identifier) @name) @ignore
[(labeled_statement . (identifier) @name) (break_statement (identifier) @name)
 (continue_statement (identifier) @name)] @ignore
(
  [(type_identifier) (type_arguments) (nullable_type) (function_type)] @declared
  .
  [
    (initialized_identifier_list (initialized_identifier . (identifier) @name))
    (static_final_declaration_list (static_final_declaration . (identifier) @name))
  ])
[(initialized_identifier . (identifier) @name (_) @value .)
 (static_final_declaration . (identifier) @name (_) @value .)]
(initialized_variable_definition (_) @declared . name: (_) @name) @local
(initialized_variable_definition name: (_) @name (_) @value .)
(initialized_variable_definition (initialized_identifier . (identifier) @name) @local)
(for_loop_parts (_) @declared . name: (_) @name (_) @each .) @local
(catch_parameters (identifier) @name @local)
(variable_pattern (_) @declared . (identifier) @name @local)
(pattern_variable_declaration (_ (constant_pattern (identifier) @name))) @local
[(function_signature (_) @returns . name: (_)) (getter_signature (_) @returns . name: (_))]
[
  (constructor_signature . (identifier) @returns . (identifier))
  (constant_constructor_signature (identifier) @returns . (identifier))
  (factory_constructor_signature (identifier) @returns . (identifier))
  (redirecting_factory_constructor_signature (identifier) @returns . (identifier))
]
[(superclass (type_identifier) @base) (interfaces (type_identifier) @base) (mixins (type_identifier) @base)]
[(mixin_application (type_identifier) @base) (mixin_declaration (type_identifier) @base)]
(function_expression) @closure
(formal_parameter (formal_parameter_list) @closure)
[(block) (for_statement) (for_element) (switch_statement_case) (switch_expression_case)] @block

; A link stands for the whole chain up to it, and what holds a chain stands for its last link.
((_) @of . (selector [
  (unconditional_assignable_selector (identifier) @property)
  (conditional_assignable_selector (identifier) @property)
]) @member)
((_) @of . [(unconditional_assignable_selector (identifier) @property)
  (conditional_assignable_selector (identifier) @property)] @member)
((_) @callee . (selector (argument_part (arguments) @items)) @call)
((_) @of . (selector (unconditional_assignable_selector (index_selector))) @apply)
((_) @of . (selector "!") @same)
((_) @of . (nullable_type) @same)
((type_identifier) @of . (type_arguments) @items @apply)
((type_identifier) @of . "." . (type_identifier) @property @member)
; A cascade stands for its receiver, so that the next one has the same.
((_) @of . (cascade_section) @same)
((_) @of . (cascade_section (cascade_selector (identifier) @property) @member))
(cascade_section (_) @callee . (argument_part (arguments) @items) @call)
[(new_expression (type_identifier) @of . (identifier) @property @member)
 (const_object_expression (type_identifier) @of . (identifier) @property @member)]
[(new_expression (type_arguments) @of . (identifier) @property @member)
 (const_object_expression (type_arguments) @of . (identifier) @property @member)]
[(new_expression (_) @callee . (arguments) @items) (const_object_expression (_) @callee . (arguments) @items)] @call
(constructor_invocation (type_arguments) @of . (identifier) @property @member)
(constructor_invocation (_) @callee . (arguments) @items) @call
[(initializer_list_entry (super) @of . (identifier) @property @member)
 (redirection (this) @of . (identifier) @property @member)]
[(initializer_list_entry (_) @callee . (arguments) @items) (redirection (_) @callee . (arguments) @items)] @call
(qualified (_) @of . (identifier) @property) @member
((identifier) @of . (selector (argument_part (arguments (named_argument (label (identifier) @label)))))
  (#match? @of "^_?[A-Z]"))
(const_object_expression (type_identifier) @of . (arguments (named_argument (label (identifier) @label))))
(label (identifier) @name @ignore)
(object_pattern (type_identifier) @of (identifier) @label)
(type_cast_expression (type_cast (_) @of .)) @cast
(await_expression (_) @of .) @unwrap
[(argument (_) @of .) (parenthesized_expression (_) @of .) (assignable_expression (_) @of .)] @same
(function_type "Function" @of) @same
(this) @this
(super) @super
[(null_literal) (void_type)] @nothing
[(string_literal) (decimal_integer_literal) (decimal_floating_point_literal) (true) (false)] @literal
[(identifier) (type_identifier) (identifier_dollar_escaped)] @reference
