(class_declaration declaration_kind: "extension" name: (user_type) @name) @extension
(class_declaration name: (type_identifier) @name) @type
(protocol_declaration name: (_) @name) @interface
[(function_declaration "func" . _ @name) (protocol_function_declaration "func" . _ @name)] @function
[(init_declaration "init" @name) (deinit_declaration "deinit" @name)
 (subscript_declaration "subscript" @name)] @function
(macro_declaration "macro" . (simple_identifier) @name) @variable
[(typealias_declaration "typealias" . (_) @name) (associatedtype_declaration "associatedtype" . (_) @name)] @variable
[(enum_entry name: (_) @name) (protocol_property_declaration name: (pattern (simple_identifier) @name))] @variable
[
  (source_file (property_declaration
    (pattern [(simple_identifier) @name (pattern (simple_identifier) @name)])) @variable)
  (class_body (property_declaration
    (pattern [(simple_identifier) @name (pattern (simple_identifier) @name)])) @variable)
  (enum_class_body (property_declaration (pattern (simple_identifier) @name)) @variable)
]

;;; References

(import_declaration) @importing
; `extension [Item]` has no name for the index to list.
(class_declaration declaration_kind: "extension" name: (_) @name) @extension
(
  [
    (function_declaration (modifiers (visibility_modifier) @_seen) name: (simple_identifier) @name)
    (class_declaration (modifiers (visibility_modifier) @_seen) name: (type_identifier) @name)
    (property_declaration (modifiers (visibility_modifier) @_seen) (pattern (simple_identifier) @name))
  ] @private
  (#any-of? @_seen "private" "fileprivate"))
(typealias_declaration "typealias" . (_) @name "=" . (_) @value) @type
(associatedtype_declaration "associatedtype" . (_) @name) @type
(associatedtype_declaration "associatedtype" . (_) @name . (_) @value)
(enum_entry name: (_) @name) @this @value @callable
(type_parameter . (type_identifier) @name (user_type)? @declared) @type_parameter
(parameter external_name: (_) @name @ignore)
(parameter (simple_identifier) @name . ":" (_) @declared .) @parameter
(lambda_parameter (simple_identifier) @name . ":" (_) @declared .) @parameter
(lambda_parameter (simple_identifier) @name) @parameter
(capture_list_item name: (_) @name value: (_) @value) @local
[(computed_setter (simple_identifier) @name) (willset_clause (simple_identifier) @name)
 (didset_clause (simple_identifier) @name)] @parameter
[(enum_type_parameters (simple_identifier) @name) (tuple_type_item (simple_identifier) @name)] @ignore
(value_argument_label (simple_identifier) @name) @ignore
(tuple_expression name: (simple_identifier) @name) @ignore
(property_declaration (pattern (simple_identifier) @name) . (type_annotation) @declared)
(protocol_property_declaration (pattern (simple_identifier) @name) . (type_annotation) @declared)
(property_declaration (pattern (simple_identifier) @name) . (type_annotation)? . value: (_) @value)
(property_declaration (pattern [(simple_identifier) @name (pattern (simple_identifier) @name)])) @local
(for_statement item: (pattern . (simple_identifier) @name .) collection: (_) @each @local)
(for_statement item: (pattern (pattern (simple_identifier) @name)) collection: (_) @local)
[
  (if_statement (value_binding_pattern) . bound_identifier: (_) @name . "=" . (_) @value @local)
  (guard_statement (value_binding_pattern) . bound_identifier: (_) @name . "=" . (_) @value @local)
  (while_statement (value_binding_pattern) . bound_identifier: (_) @name . "=" . (_) @value @local)
  (if_statement bound_identifier: (_) @name . (type_annotation) @declared . (_) @local)
  (guard_statement bound_identifier: (_) @name . (type_annotation) @declared . (_) @local)
]
(switch_pattern (pattern (value_binding_pattern) (pattern . (simple_identifier) @name @local .)))
(switch_pattern (pattern (value_binding_pattern) (pattern (pattern . (simple_identifier) @name @local .))))
(if_statement "case" . (value_binding_pattern)
  (pattern [(simple_identifier) @name @local (pattern (simple_identifier) @name @local)]))
(guard_statement "case" . (value_binding_pattern)
  (pattern [(simple_identifier) @name @local (pattern (simple_identifier) @name @local)]))
(pattern (value_binding_pattern) bound_identifier: (_) @name @local)
[(function_declaration "->" . (_) @returns) (protocol_function_declaration "->" . (_) @returns)]
(init_declaration "init" @returns @this_type)
(inheritance_specifier inherits_from: (_) @base)
[(lambda_literal) (computed_setter) (willset_clause) (didset_clause)] @closure
[(statements) (if_statement) (for_statement) (while_statement) (switch_entry) (catch_block)] @block

; The grammar takes `a + f()` for a call of `a + f`, and `!f()` for one of `!f`.
(call_expression . [
  (additive_expression rhs: (_) @callee)
  (multiplicative_expression rhs: (_) @callee)
  (comparison_expression rhs: (_) @callee)
  (equality_expression rhs: (_) @callee)
  (conjunction_expression rhs: (_) @callee)
  (disjunction_expression rhs: (_) @callee)
  (infix_expression rhs: (_) @callee)
  (prefix_expression operation: [(bang) "-"] target: (_) @callee)
] (call_suffix) @call)
((call_expression . (_) @of (call_suffix) @_suffix) @apply (#match? @_suffix "^\\["))
(call_expression . (_) @callee (call_suffix (value_arguments) @items . (lambda_literal) @trailing)) @call
(call_expression . (_) @callee (call_suffix . (lambda_literal) @trailing)) @call
(call_expression . (_) @callee (call_suffix (value_arguments) @items .)) @call
(constructor_expression constructed_type: (_) @callee) @new
(navigation_expression . (_) @of suffix: (navigation_suffix suffix: (simple_identifier) @property)) @member
; The type before `.name` is left out, so it is a member of something unknown.
(prefix_expression operation: "." @of target: (simple_identifier) @property) @member
[
  (pattern "." @of . (simple_identifier) @property @member)
  (if_statement "." @of . (simple_identifier) @property @member)
  (guard_statement "." @of . (simple_identifier) @property @member)
  (while_statement "." @of . (simple_identifier) @property @member)
]
(user_type (type_identifier) @of . (type_identifier) @property @member)
(user_type (type_arguments) @of . (type_identifier) @property @member)
(user_type (type_identifier) @of . (type_arguments) @items @apply)
(user_type (_) @of .) @same
(as_expression (as_operator) . (_) @of) @cast
[(try_expression expr: (_) @of) (postfix_expression target: (_) @of) (value_argument value: (_) @of)] @same
(nil_coalescing_expression value: (_) @item if_nil: (_) @item) @either
(ternary_expression if_true: (_) @item if_false: (_) @item) @either
(protocol_composition_type) @either
[(array_type) (array_literal)] @list
(dictionary_type (_) @item .) @list
(function_type "->" @of) @same
(self_expression) @this
(super_expression) @super
((type_identifier) @this_type (#eq? @this_type "Self"))
((simple_identifier) @this_type (#eq? @this_type "Self"))
(nil_literal) @nothing
((simple_identifier) @nothing (#match? @nothing "^\\$\\d"))
[(line_string_literal) (multi_line_string_literal) (integer_literal) (real_literal) (boolean_literal)] @literal
[(simple_identifier) (type_identifier)] @reference
