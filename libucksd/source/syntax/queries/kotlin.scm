(function_declaration name: (_) @name) @function
(secondary_constructor "constructor" @name) @function
(class_declaration "interface" name: (_) @name) @interface
[(class_declaration name: (_) @name) (object_declaration name: (_) @name)] @type
; An alias is indexed as a variable, since it is too small for a chunk of its own.
(type_alias type: (_) @name) @variable
(source_file (property_declaration (variable_declaration (identifier) @name)) @variable)
(source_file (property_declaration (multi_variable_declaration (variable_declaration (identifier) @name))) @variable)
(class_body (property_declaration (variable_declaration (identifier) @name)) @variable)
(enum_class_body (property_declaration (variable_declaration (identifier) @name)) @variable)
(class_parameter ["val" "var"] . (identifier) @name) @variable
; These mark only the name, so that what is in their bodies stays a member of the class.
[(enum_entry (identifier) @name @variable) (companion_object name: (_) @name @variable)]

;;; References

; Imports
(package_header (qualified_identifier) @name) @namespace
(import) @importing
(import (qualified_identifier) @value "*") @wildcard
(import (qualified_identifier) @value (identifier) @name) @import
((import (qualified_identifier (identifier) @name .) @value .) @import (#not-match? @import "\\*"))
(qualified_identifier (identifier) @name @ignore)
(import (qualified_identifier) @reference)

; Declarations
(type_alias type: (_) @name [(user_type) (nullable_type) (function_type)] @value) @type
(type_parameter (identifier) @name [(user_type) (nullable_type)]? @declared) @type_parameter
(type_constraint (identifier) @name . (_) @declared) @type_parameter
(function_declaration [(user_type) (nullable_type)] @extends . name: (_))
(function_declaration (function_value_parameters) . [(user_type) (nullable_type) (function_type)] @returns)
(function_body "=" (_) @returned)
(property_declaration
  [(user_type) (nullable_type)] @extends . (variable_declaration (identifier) @name)) @function @getter
(property_declaration [(user_type) (nullable_type)] . (variable_declaration (identifier) . (_) @returns))
(source_file [
  (function_declaration (modifiers (visibility_modifier) @private) name: (_) @name)
  (property_declaration (modifiers (visibility_modifier) @private) (variable_declaration (identifier) @name))
] (#eq? @private "private"))
[(enum_entry (identifier) @name) (companion_object name: (_) @name)] @this @value
(enum_entry (class_body) @record)
(object_literal) @record
(class_declaration (delegation_specifiers (delegation_specifier
  [(user_type) @base (constructor_invocation (user_type) @base) (explicit_delegation . (user_type) @base)])))
(object_declaration (delegation_specifiers (delegation_specifier
  [(user_type) @base (constructor_invocation (user_type) @base) (explicit_delegation . (user_type) @base)])))
(object_literal (delegation_specifiers (delegation_specifier
  [(user_type) @base (constructor_invocation (user_type) @base) (explicit_delegation . (user_type) @base)])))

; Parameters and variables
(class_parameter (identifier) @name . [(user_type) (nullable_type) (function_type)] @declared)
((class_parameter (identifier) @name . [(user_type) (nullable_type) (function_type)]) @parameter
  (#not-match? @parameter "\\bva[lr]\\s"))
(function_value_parameters
  (parameter_modifiers (parameter_modifier) @_many) . (parameter (identifier) @name (_) @item) @list @declared
  (#eq? @_many "vararg"))
(parameter . (identifier) @name (_) @declared .) @parameter
(setter (identifier) @name @parameter)
(lambda_parameters (variable_declaration (identifier) @name) @parameter)
(lambda_parameters (multi_variable_declaration) @name @parameter)
(variable_declaration (identifier) @name . (_) @declared)
(property_declaration (variable_declaration (identifier) @name) "=" . (_) @value)
(property_declaration (variable_declaration (identifier) @name) (getter (function_body "=" (_) @value)))
(property_declaration
  (variable_declaration (identifier) @name)
  (property_delegate (call_expression . (identifier) @_lazy (annotated_lambda (lambda_literal (_) @value .))))
  (#eq? @_lazy "lazy"))
(property_declaration (variable_declaration (identifier) @name)) @local
(property_declaration (multi_variable_declaration (variable_declaration (identifier) @name))) @local
(for_statement (variable_declaration (identifier) @name) . (_) @each @local)
(for_statement (multi_variable_declaration (variable_declaration (identifier) @name)) @among . (_) @each @local)
(when_subject (variable_declaration (identifier) @name) . (_) @value) @local
(variable_declaration (identifier) @name) @local
(catch_block (identifier) @name @local . (_) @declared)
(if_expression condition: (is_expression left: (identifier) @name "is" right: (_) @declared) @narrowed . (block) @within)
[(this_expression (identifier) @name) (super_expression (identifier) @name) (return_expression label: (_) @name)] @ignore
((labeled_expression (label) @_jump (identifier) @name) @ignore (#any-of? @_jump "break@" "continue@"))
(lambda_literal) @closure @implicit
[(anonymous_function) (function_type) (setter) (anonymous_initializer)] @closure
(function_type [(user_type) (nullable_type)] @extends . (function_type_parameters))
(function_type (function_type_parameters) . (_) @returns)
(function_type_parameters [(user_type) (nullable_type)] @name @declared @parameter)
[(block) (for_statement) (catch_block) (when_expression) (getter)] @block

; Expressions and types
(call_expression . (_) @of (value_arguments (value_argument . (identifier) @label . "=")))
(constructor_invocation (user_type) @of (value_arguments (value_argument . (identifier) @label . "=")))
(constructor_delegation_call (value_arguments (value_argument . (identifier) @label . "=")))
(enum_entry (value_arguments (value_argument . (identifier) @label . "=")) ) @of
(value_argument (_) @of .) @same
(call_expression . (_) @of (type_arguments) @items @apply)
(call_expression (type_arguments) @callee (value_arguments)? @items (annotated_lambda)? @trailing) @call
(call_expression . (_) @callee (value_arguments)? @items (annotated_lambda)? @trailing) @call
; The grammar takes `make<Type> { }` for two comparisons.
(binary_expression left: (binary_expression left: (_) @callee operator: "<") operator: ">" right: (lambda_literal) @trailing) @call
(infix_expression . (_) @of . (identifier) @property @member @callee . (_) @item .) @call
(constructor_invocation (user_type) @callee (value_arguments) @items) @new
(navigation_expression . (_) @of (identifier) @property .) @member
(callable_reference . (_) @of (identifier) @property .) @member
(user_type (identifier) @of . (identifier) @property @member)
(user_type (identifier) @of . (type_arguments) @items .) @apply
(user_type (identifier) @of .) @same
[(type_projection (_) @of .) (nullable_type (_) @of .) (annotated_lambda (_) @of .) (block (_) @of .)] @same
(index_expression . (_) @of) @apply
(as_expression right: (_) @of) @cast
(binary_expression operator: "?:") @either
(if_expression condition: (_) . (_) @item . (_) @item .) @either
(this_expression (identifier) @of) @cast
(this_expression) @this
(super_expression (user_type) @of) @cast
(super_expression) @super
[(return_expression) (throw_expression)] @nothing
((identifier) @nothing (#eq? @nothing "null"))
; The grammar does not read the name in "$name".
((string_content) @unread (#eq? @unread "$"))
[(string_literal) (multiline_string_literal) (character_literal) (number_literal) (float_literal)] @literal
(identifier) @reference
