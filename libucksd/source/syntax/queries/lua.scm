(variable_declaration (assignment_statement
  (variable_list . (identifier) @name .)
  (expression_list . (function_call name: (identifier) @_require arguments: (arguments . (string content: (_) @from))) .)
  (#eq? @_require "require")) @import)

(function_declaration name: [
  (identifier) @name
  (dot_index_expression table: (_) @owner field: (_) @name)
  (method_index_expression table: (_) @owner method: (_) @name)
]) @function
(assignment_statement
  (variable_list . [
    (identifier) @name
    (dot_index_expression table: (_) @owner field: (_) @name)
    (bracket_index_expression table: (_) @owner field: (string content: (_) @name))
  ])
  (expression_list . (function_definition) @body)) @function
; A key in brackets is read, and not defined.
(field "[" name: (identifier) @name @callee) @ignore @call
(field name: [(identifier) (string)] @name value: (function_definition) @body) @function

(variable_declaration [(assignment_statement (variable_list (identifier) @name)) @variable (variable_list (identifier) @name) @variable])
(chunk [
  (assignment_statement (variable_list [(identifier) @name (dot_index_expression table: (_) @owner field: (_) @name)])) @variable
  (if_statement (block (assignment_statement (variable_list (dot_index_expression table: (_) @owner field: (_) @name))) @variable))
  (do_statement (block (assignment_statement (variable_list (dot_index_expression table: (_) @owner field: (_) @name))) @variable))
])
(function_declaration
  name: (_ table: (_) @owner)
  body: (block (assignment_statement (variable_list (dot_index_expression table: (identifier) @_self field: (_) @name))) @field)
  (#eq? @_self "self"))
(field name: [(identifier) (string)] @name) @variable
(function_definition) @closure

;;; References

(function_call name: (identifier) @_require arguments: (arguments . (string content: (_) @from)) (#any-of? @_require "require" "dofile")) @path
(function_call
  name: (identifier) @_guard
  arguments: (arguments . (identifier) @_require . (string content: (_) @path))
  (#eq? @_guard "pcall")
  (#eq? @_require "require"))
(chunk (return_statement (expression_list . (_) @value)) @default)

; Parameters and variables
(variable_declaration [(assignment_statement (variable_list (identifier) @name)) (variable_list (identifier) @name)]) @private
(function_declaration "local" name: (identifier) @name) @private
((parameters (identifier) @name @parameter) (#not-eq? @name "self"))
(parameters (identifier) @name @ignore (#eq? @name "self"))
(for_generic_clause (variable_list (identifier) @name)) @local
(for_numeric_clause name: (identifier) @name) @local
(assignment_statement (variable_list (identifier) @name)) @assigned
(assignment_statement (variable_list . [(identifier) @name (dot_index_expression field: (_) @name)]) (expression_list . (_) @value))
(assignment_statement (variable_list (_) . (identifier) @name) @among (expression_list (_) (_)) @value @tuple)
(field name: (_) @name value: (_) @value) @field
(field name: (identifier) @_index value: [(identifier) (dot_index_expression)] @base (#eq? @_index "__index"))
[(goto_statement (identifier) @name) (label_statement (identifier) @name) (attribute (identifier) @name)] @ignore
(return_statement (expression_list . (_) @returned))
(table_constructor) @record
[(block) (for_statement) (repeat_statement)] @block

; Expressions
((identifier) @this (#eq? @this "self"))
; What a constructor returns has the members of its metatable.
(return_statement (expression_list (function_call name: (identifier) @_set arguments: (arguments (_) . (identifier) @of .)) @same) (#eq? @_set "setmetatable"))
(function_call name: (_) @callee arguments: (_) @items) @call
(dot_index_expression table: (_) @of field: (_) @property) @member
(method_index_expression table: (_) @of method: (_) @property) @member
(bracket_index_expression table: (_) @of field: (string content: (_) @property) (#match? @property "^\\w+$")) @member
(bracket_index_expression table: (_) @of) @apply
(binary_expression "or") @either
(binary_expression "and" right: (_) @of) @same
(nil) @nothing
[(string) (number) (true) (false)] @literal
(identifier) @reference
