(function_declaration name: (_) @name) @function
(test_declaration "test" @name) @function
(variable_declaration "const" . (identifier) @name
  [(struct_declaration) (enum_declaration) (union_declaration) (opaque_declaration)
   (error_set_declaration)] @body .) @type
(
  (variable_declaration "const" . (identifier) @name . [(builtin_function) (field_expression)] @value .) @import
  (#match? @value "^@import\\([^()]*\\)[\\w.]*$"))
(source_file (variable_declaration ["const" "var"] . (identifier) @name) @variable)
[
  (struct_declaration (variable_declaration ["const" "var"] . (identifier) @name) @field)
  (enum_declaration (variable_declaration ["const" "var"] . (identifier) @name) @field)
  (union_declaration (variable_declaration ["const" "var"] . (identifier) @name) @field)
  (opaque_declaration (variable_declaration ["const" "var"] . (identifier) @name) @field)
]
(container_field name: (identifier) @name) @field @dotted
(error_set_declaration (identifier) @name @field @dotted)

;;; References

(using_namespace_declaration (_) @value) @wildcard
(variable_declaration ["const" "var"] . (identifier) @name) @local
(variable_declaration ["const" "var"] . (identifier) @name . type: (_) @declared)
(variable_declaration . (identifier) @name . "=" . (_) @value .)
(variable_declaration . (identifier) @name . type: (_) . (_) @value .)
(container_field name: (_) @name type: (_) @declared)
(parameter name: (_) @name type: (_) @declared) @parameter
(for_statement . (_) @each . (payload . (identifier) @name) @local)
(for_statement . (_) @each . (range_expression) . (payload . (identifier) @name) @local)
[
  (if_statement condition: (_) @value . (payload (identifier) @name) @local)
  (if_expression condition: (_) @value . (payload (identifier) @name) @local)
  (while_statement condition: (_) @value . (payload (identifier) @name) @local)
]
(payload (identifier) @name) @local
[(block_label (identifier) @name) (break_label (identifier) @name)] @ignore
((function_declaration type: (_) @returns) (#not-eq? @returns "type"))
(return_expression (struct_declaration) @returned)
[(struct_declaration) (enum_declaration) (union_declaration) (opaque_declaration)] @record
(function_signature) @closure
[(block) (if_statement) (for_statement) (while_statement) (switch_case) (catch_expression)] @block
[(if_expression) (for_expression) (while_expression)] @block

((builtin_function (builtin_identifier) @_builtin (arguments (string) @from)) @path (#eq? @_builtin "@import"))
((builtin_function (builtin_identifier) @_builtin) @this_type (#eq? @_builtin "@This"))
((builtin_function (builtin_identifier) @_builtin (arguments . (_) @of)) @cast (#eq? @_builtin "@as"))
(call_expression function: (_) @callee) @call
(struct_initializer . (_) @callee) @new
(struct_initializer . (_) @of
  (initializer_list (assignment_expression left: (field_expression !object member: (_) @property) @member)))
(field_expression object: (_) @of member: (_) @property) @member
; The type before `.name` is left out, so it is a member of something unknown.
(field_expression !object "." @of member: (_) @property) @member
(error_type "." @of (identifier) @property) @member
(index_expression object: (_) @of index: (range_expression)) @same
(index_expression object: (_) @of) @apply
[(slice_type (_) @item .) (array_type (_) @item .)] @list
[(pointer_type (_) @of .) (error_union_type ok: (_) @of) (catch_expression . (_) @of)] @same
(binary_expression left: (_) @of operator: "orelse") @same
[(string) (integer) (float) (boolean)] @literal
(identifier) @reference
