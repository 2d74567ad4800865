[(class_interface . (identifier) @name category: (_))
 (class_implementation . (identifier) @name category: (_))] @extension
[(class_interface . (identifier) @name !category) (class_implementation . (identifier) @name !category)] @type
[(class_interface category: (_) @name @variable) (class_implementation category: (_) @name @variable)]
(protocol_declaration . (identifier) @name) @interface
; A method goes by the first word of its selector.
(method_definition (method_type) . (identifier) @name) @function
(method_declaration (method_type) . (identifier) @name) @variable
[
  (property_declaration (struct_declaration (struct_declarator) @declarator))
  (instance_variable (struct_declaration (struct_declarator) @declarator))
  (implementation_definition (declaration declarator: (_) @declarator))
] @variable

;;; References

(module_import) @importing
(method_declaration (method_type) @returns . (identifier) @name) @function @dotted
(method_definition (method_type) @returns . (identifier) @name) @dotted
[(method_declaration (method_parameter) . (identifier) @name)
 (method_definition (method_parameter) . (identifier) @name)] @ignore
(property_attribute . (identifier) @name) @ignore
(method_parameter (method_type) @declared (identifier) @name) @parameter
(property_declaration (struct_declaration (struct_declarator) @declarator)) @dotted @callable
(struct_declaration [(type_identifier) (generic_specifier) (typedefed_specifier)] @declared
  (struct_declarator) @declarator)
; Neither a subclass's instance variables nor C's own definitions need the name of the class.
(instance_variable (struct_declaration (struct_declarator) @declarator)) @leaks
(implementation_definition
  [(function_definition declarator: (_) @declarator) (declaration declarator: (_) @declarator)]) @leaks
(implementation_definition [(preproc_def name: (_) @name) (type_definition declarator: (_) @declarator)]) @leaks
(implementation_definition (preproc_function_def name: (_) @name)) @leaks
(for_statement type: (_) @declared . [(pointer_declarator) (identifier)] @declarator @local)
(catch_clause (type_name (type_identifier) @declared (pointer_declarator) @declarator) @local)
[(class_interface superclass: (_) @base) (protocol_declaration (protocol_reference_list (_) @base))]
(class_interface (parameterized_arguments (type_name (type_identifier) @base)))
(block_literal) @closure

((message_expression receiver: (_) @of . method: (_) @_method) @cast (#any-of? @_method "alloc" "new"))
(message_expression receiver: (_) @of . method: (_) @property @member)
(message_expression receiver: (_) . method: (_) @callee) @call
(message_expression method: (_) @name @ignore)
(selector_expression) @unread
(generic_specifier . (_) @of (type_name) @item) @apply
(type_name [(type_identifier) (generic_specifier) (typedefed_specifier)] @of) @same
((type_identifier) @this_type (#eq? @this_type "instancetype"))
((identifier) @this (#eq? @this "self"))
((identifier) @super (#eq? @super "super"))
((identifier) @nothing (#eq? @nothing "nil"))
