(function_definition name: (identifier) @name) @function
(class_definition name: (identifier) @name) @type
(type_alias_statement left: (type [(identifier) @name (generic_type . (identifier) @name)])) @type
(assignment left: (identifier) @name right: (lambda) @body) @function
(assignment left: (identifier) @name) @variable
(assignment left: [(pattern_list (identifier) @name) (tuple_pattern (identifier) @name) (list_pattern (identifier) @name)]) @variable
(assignment left: (_ [(tuple_pattern (identifier) @name) (list_splat_pattern (identifier) @name)])) @variable
(assignment left: (attribute object: (identifier) @_self attribute: (identifier) @name) (#eq? @_self "self")) @field
(assignment left: (pattern_list (attribute object: (identifier) @_self attribute: (identifier) @name)) (#eq? @_self "self")) @field
(lambda) @closure

;;; References

; Imports
[(import_statement) (import_from_statement)] @importing
(import_statement name: (dotted_name . (identifier) @name @from) @import)
(import_statement name: (dotted_name (identifier) . (identifier) @name @ignore))
(import_statement name: (dotted_name (identifier) . (identifier) .) @path)
(import_statement name: (aliased_import name: (dotted_name) @from alias: (identifier) @name) @import)
(import_statement name: (aliased_import name: (dotted_name (identifier) @name @ignore)))
(import_from_statement module_name: (_) @from name: (dotted_name (identifier) @name @key) @import)
(import_from_statement module_name: (_) @from name: (aliased_import name: (dotted_name (identifier) @key) alias: (identifier) @name) @import)
(import_from_statement module_name: (_) @from (wildcard_import) @wildcard)
(import_from_statement module_name: [(dotted_name (identifier) @name @ignore) (relative_import (dotted_name (identifier) @name @ignore))])

; Parameters
(function_definition parameters: (parameters . [(identifier) @name (typed_parameter . (identifier) @name)] @receiver) (#eq? @name "self"))
(function_definition parameters: (parameters . [(identifier) @name (typed_parameter . (identifier) @name)] @receiver @static) (#eq? @name "cls"))
(parameters (identifier) @name @parameter)
(lambda_parameters (identifier) @name @parameter)
(typed_parameter . (identifier) @name type: (_) @declared) @parameter
(default_parameter name: (identifier) @name value: (_) @value) @parameter
(typed_default_parameter name: (identifier) @name type: (_) @declared) @parameter
(list_splat_pattern (identifier) @name) @parameter
(dictionary_splat_pattern (identifier) @name) @parameter

; Variables
(assignment left: (identifier) @name right: (call function: (_) @_maker) (#match? @_maker "TypeVar$")) @type_parameter
(assignment
  left: (identifier) @name
  right: (call arguments: (argument_list (keyword_argument name: (identifier) @_bound value: (_) @declared)))
  (#eq? @_bound "bound"))
(_ type_parameters: (type_parameter (type [(identifier) @name (constrained_type . (type (identifier) @name) (type) @declared)]) @type_parameter))
(assignment left: [(identifier) @name (attribute attribute: (identifier) @name)] type: (_) @declared (#not-match? @declared "TypeAlias$"))
(assignment left: [(identifier) @name (attribute attribute: (identifier) @name)] right: (_) @value)
(assignment left: [(pattern_list (identifier) @name) (tuple_pattern (identifier) @name)] @among right: (_) @value)
(named_expression name: (identifier) @name value: (_) @value) @local
(with_item value: (as_pattern . (_) @entered alias: (as_pattern_target (identifier) @name))) @local
(except_clause value: (as_pattern . (_) @declared alias: (as_pattern_target (identifier) @name)) @local)
(as_pattern_target (tuple (identifier) @name)) @local
(for_statement left: (identifier) @name right: (_) @each @local)
(for_statement left: (_ (identifier) @name) @among right: (_) @each @local)
(for_statement left: (_ (tuple_pattern (identifier) @name)) right: (_) @local)
(_ (for_in_clause left: (identifier) @name right: (_) @each) @local) @within
(_ (for_in_clause left: (_ (identifier) @name) @among right: (_) @each) @local) @within
(if_statement
  condition: (call function: (identifier) @_test arguments: (argument_list . (identifier) @name . (_) @declared)) @narrowed
  consequence: (block) @within
  (#eq? @_test "isinstance"))
(assert_statement . (call function: (identifier) @_test arguments: (argument_list . (identifier) @name . (_) @declared)) (#eq? @_test "isinstance")) @narrowed

; Functions and types
(decorated_definition (decorator) @_decorator definition: (function_definition name: (identifier) @name) @getter (#match? @_decorator "property$"))
(function_definition return_type: (_) @returns)
(return_statement (_) @returned)
(yield (_) @returned)
(lambda body: (_) @returned)
(class_definition superclasses: (argument_list [(identifier) (attribute) (subscript)] @base))
(block) @block

; Expressions
(call function: (identifier) @_name (#eq? @_name "super")) @super
(call function: (_) @callee arguments: (_) @items) @call
(decorator [(identifier) (attribute)] @callee) @call
(call function: (_) @of arguments: (argument_list (keyword_argument name: (identifier) @label)))
(keyword_argument name: (identifier) @label)
(attribute object: (_) @of attribute: (identifier) @property) @member
(member_type (_) @of (identifier) @property) @member
(case_pattern (_ (dotted_name (identifier) @of . (identifier) @property @member)))
(case_pattern (dotted_name (identifier) @of . (identifier) @property @member))
(subscript value: (_) @of subscript: (_) @item . ("," . subscript: (_) @item)*) @apply
(generic_type (identifier) @of (type_parameter) @items) @apply
(union_type) @either
(boolean_operator) @either
(binary_operator operator: "|") @either
(conditional_expression . (_) @item (_) (_) @item .) @either
(assignment right: (assignment right: (_) @of) @same)
(named_expression value: (_) @of) @same
(await (_) @of) @unwrap
[(tuple) (expression_list)] @tuple
[(list) (set)] @list
[(list_comprehension body: (_) @item) (generator_expression body: (_) @item)] @list
(type (string (string_content) @of @reference (#match? @of "^[A-Za-z_][\\w.]*$")) @same)
(keyword_argument name: (identifier) @_bound value: (string (string_content) @of @reference) @same (#eq? @_bound "bound"))
(none) @nothing
[(string) (concatenated_string) (integer) (float) (true) (false) (not_operator) (comparison_operator)] @literal
(identifier) @reference
