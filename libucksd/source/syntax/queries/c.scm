; C++ and Objective-C load this file too, so it names only nodes that all three grammars have.
; `for_each(item) {` in a body uses a macro.
(compound_statement (function_definition declarator: (parenthesized_declarator) @declarator) @ignore)
; A macro is never local.
(compound_statement (preproc_def name: (_) @name) @field)
(compound_statement (preproc_ifdef (preproc_def name: (_) @name) @field))
(function_definition declarator: (_) @declarator) @function
(preproc_function_def name: (_) @name) @function
(type_definition declarator: (_) @declarator) @type
[(struct_specifier name: (_) @name body: (_)) (union_specifier name: (_) @name body: (_))] @type
(enum_specifier name: (_) @name body: (_)) @type
[(preproc_def name: (_) @name) (enumerator name: (_) @name) (field_declaration declarator: (_) @declarator)] @variable
; To the index a prototype is a variable, so that it stays in the chunk around it.
[
  (translation_unit (declaration declarator: (_) @declarator) @variable)
  (declaration_list (declaration declarator: (_) @declarator) @variable)
  (linkage_specification (declaration declarator: (_) @declarator) @variable)
  (preproc_if (declaration declarator: (_) @declarator) @variable)
  (preproc_ifdef (declaration declarator: (_) @declarator) @variable)
  (preproc_elif (declaration declarator: (_) @declarator) @variable)
  (preproc_elifdef (declaration declarator: (_) @declarator) @variable)
  (preproc_else (declaration declarator: (_) @declarator) @variable)
]
(ERROR (declaration declarator: (_) @declarator) @variable)

;;; References

(preproc_include path: (_) @path)
(preproc_arg) @unread
((preproc_arg) @reference (#match? @reference "^[A-Za-z_]\\w*\\s*$"))
(preproc_params (identifier) @name @parameter)
[(preproc_def name: (_) @name) (preproc_function_def name: (_) @name) (enumerator name: (_) @name)] @private
(function_definition (storage_class_specifier "static") declarator: (_) @declarator) @private
(declaration (storage_class_specifier "static") declarator: (_) @declarator) @private

; A prototype. In a body, `A a(b);` looks the same and is a variable.
(
  [
    (translation_unit (declaration declarator: (_) @declarator) @function)
    (declaration_list (declaration declarator: (_) @declarator) @function)
    (linkage_specification (declaration declarator: (_) @declarator) @function)
    (preproc_if (declaration declarator: (_) @declarator) @function)
    (preproc_ifdef (declaration declarator: (_) @declarator) @function)
    (preproc_elif (declaration declarator: (_) @declarator) @function)
    (preproc_else (declaration declarator: (_) @declarator) @function)
    (field_declaration declarator: (_) @declarator) @function
  ]
  (#match? @declarator "^(?:[^(=\\[{]*|[^(]*operator[^(]*)\\((?!\\s*[*&^\"\\d])"))
(compound_statement
  (declaration type: (primitive_type) declarator: (function_declarator declarator: (identifier) @name)) @ignore)
(declaration type: (_) @declared declarator: (_) @declarator) @local
(field_declaration type: (_) @declared declarator: (_) @declarator)
(init_declarator declarator: (_) @declarator value: (_) @value)
(parameter_list (parameter_declaration type: (_) @declared declarator: (_) @declarator) @parameter)
(function_declarator declarator: (parenthesized_declarator) parameters: (_) @closure)
(type_descriptor declarator: (abstract_function_declarator parameters: (_) @closure))
((function_definition type: (_) @returns) (#not-eq? @returns "auto"))
(
  [
    (translation_unit (declaration type: (_) @returns))
    (declaration_list (declaration type: (_) @returns))
    (preproc_ifdef (declaration type: (_) @returns declarator: (function_declarator)))
    (preproc_ifdef (declaration type: (_) @returns declarator: (pointer_declarator (function_declarator))))
    (field_declaration type: (_) @returns declarator: (function_declarator))
    (field_declaration type: (_) @returns declarator: (_ (function_declarator)))
  ]
  (#not-eq? @returns "auto"))

; `typedef struct a a` has no value, since it is a part of the struct that has its name.
(type_definition type: [(struct_specifier !name) (union_specifier !name) (enum_specifier !name)] @body
  declarator: (_) @declarator) @private
(type_definition type: (_ name: (_) @_tag) @value declarator: (_) @declarator (#not-eq? @_tag @declarator))
(type_definition type: (_ name: (_) body: (_)) @value declarator: (_) @declarator)
(type_definition type: (_ !name) @value declarator: (_) @declarator)
(type_definition type: (_ name: (_) @name body: (_))) @leaks
(field_declaration type: (_ name: (_) @name body: (_)) declarator: (_)) @leaks
((enum_specifier body: (_ (enumerator name: (_) @name))) @leaks (#not-match? @leaks "^enum\\s+(class|struct)\\b"))
(field_declaration type: [(struct_specifier !name) (union_specifier !name)] @record declarator: (_))
(declaration type: [(struct_specifier !name) (union_specifier !name)] @record)
[(compound_statement) (for_statement)] @block

(call_expression function: (_) @callee arguments: (_) @items) @call
(field_expression argument: (_) @of field: (field_identifier) @property) @member
(declaration type: (_) @of
  declarator: (init_declarator value: (initializer_list (initializer_pair . (field_designator (_) @label)))))
(field_designator (_) @label)
(offsetof_expression type: (_) @of member: (_) @property) @member
[(cast_expression type: (_) @of) (compound_literal_expression type: (_) @of)] @cast
[(struct_specifier name: (_) @of) (union_specifier name: (_) @of) (enum_specifier name: (_) @of)] @same
[(type_descriptor type: (_) @of) (subscript_expression argument: (_) @of) (assignment_expression left: (_) @of)] @same
(conditional_expression consequence: (_) @item alternative: (_) @item) @either
(null) @nothing
[(string_literal) (number_literal) (char_literal) (true) (false)] @literal
[(identifier) (type_identifier) (field_identifier)] @reference
; The grammar takes names such as `size_t` for its own.
((primitive_type) @reference (#match? @reference "_t$|^bool$"))
