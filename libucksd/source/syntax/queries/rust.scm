[(function_item name: (_) @name) (function_signature_item name: (_) @name)] @function
(macro_definition name: (_) @name) @function @macro
[(struct_item name: (_) @name) (enum_item name: (_) @name) (union_item name: (_) @name)] @type
(trait_item name: (_) @name) @interface
(mod_item name: (_) @name body: (_)) @module
(impl_item type: (_) @name (#match? @name "^[\\s*&(']*\\w")) @extension
; An alias is indexed as a variable, since it is too small for a chunk of its own.
[(type_item name: (_) @name) (associated_type name: (_) @name)] @variable
[(const_item name: (_) @name) (static_item name: (_) @name)] @variable
[(enum_variant name: (_) @name) (field_declaration name: (_) @name)] @variable

;;; References

; Imports
[(use_declaration) (extern_crate_declaration) (mod_item !body)] @importing
(mod_item name: (_) @name @from !body) @import
(extern_crate_declaration name: (_) @value alias: (_) @name) @import
(scoped_use_list path: (_) @prefix list: (_) @group)
(use_declaration argument: [(identifier) @name (scoped_identifier name: (_) @name)] @value) @import
(use_list [(identifier) @name (scoped_identifier name: (_) @name)] @value @import)
(scoped_use_list path: [(identifier) @name (scoped_identifier name: (_) @name)] @value list: (use_list (self))) @import
(scoped_use_list path: (_) @value list: (use_list (use_as_clause path: (self) alias: (_) @name) @import))
(use_as_clause path: (_) @value alias: (_) @name) @import
(use_wildcard (_) @value) @wildcard
(scoped_use_list path: (_) @value list: (use_list (use_wildcard) @wildcard (#eq? @wildcard "*")))
[(scoped_identifier path: (self) @path) (scoped_type_identifier path: (self) @path)]
[(scoped_use_list path: (self) @path) (use_wildcard (self) @path)]
(scoped_identifier path: (_) @of name: (super) @property) @member
[(scoped_identifier path: [(crate) (super)] @path) (scoped_type_identifier path: [(crate) (super)] @path)]
[(scoped_use_list path: [(crate) (super)] @path) (use_wildcard [(crate) (super)] @path)]
(use_as_clause path: [(crate) (super)] @path)

; Items
(impl_item type: (_) @name) @extension
(impl_item trait: (_) @base)
(trait_item bounds: (trait_bounds [(type_identifier) (scoped_type_identifier) (generic_type)] @base))
(type_item name: (_) @name type: (_) @value) @type
(associated_type name: (_) @name bounds: (_)? @value) @type
[(const_item name: (_) @name type: (_) @declared) (static_item name: (_) @name type: (_) @declared)]
(field_declaration name: (_) @name type: (_) @declared)
(enum_variant name: (_) @name) @callable @this @value
[(function_item return_type: (_) @returns) (function_signature_item return_type: (_) @returns)]
(type_parameter name: (_) @name bounds: (_)? @declared) @type_parameter
(const_parameter name: (_) @name) @type_parameter
(where_predicate left: (type_identifier) @name bounds: (_) @declared (#not-eq? @name "Self") (#match? @name "^[A-Z]\\w?$")) @type_parameter
[(lifetime (identifier) @name) (label (identifier) @name)] @ignore

; Variables. A name in a pattern is a constant or a variant if it has a capital.
(parameter pattern: (identifier) @name type: (_) @declared) @parameter
(closure_parameters [(identifier) @name (mut_pattern (identifier) @name) (reference_pattern (identifier) @name)] @parameter)
(let_declaration pattern: (identifier) @name type: (_)? @declared value: (_)? @value) @local
(let_declaration pattern: (tuple_pattern [(identifier) @name (mut_pattern (identifier) @name)]) @among value: (_) @value) @local
(let_declaration
  pattern: (tuple_struct_pattern type: (_) @_wrapper . [(identifier) @name (mut_pattern (identifier) @name)] .)
  value: (_) @unwrapped
  (#any-of? @_wrapper "Some" "Ok") (#not-match? @name "^[A-Z]")) @local
(let_condition
  pattern: (tuple_struct_pattern
    type: (_) @_wrapper . [(identifier) @name (mut_pattern (identifier) @name) (ref_pattern (identifier) @name)] .)
  value: (_) @unwrapped
  (#any-of? @_wrapper "Some" "Ok" "Poll::Ready") (#not-match? @name "^[A-Z]")) @local
(match_expression
  value: (_) @unwrapped
  body: (match_block (match_arm pattern: (match_pattern . (tuple_struct_pattern
    type: (_) @_wrapper . [(identifier) @name (mut_pattern (identifier) @name) (ref_pattern (identifier) @name)] .) @local)))
  (#any-of? @_wrapper "Some" "Ok" "Poll::Ready") (#not-match? @name "^[A-Z]"))
(for_expression pattern: [(identifier) @name (mut_pattern (identifier) @name) (reference_pattern (identifier) @name)] value: (_) @each @local)
(for_expression pattern: (tuple_pattern (identifier) @name) @among value: (_) @each @local)
(struct_pattern type: (_) @value (field_pattern name: (shorthand_field_identifier) @name @key) @local)
(struct_pattern type: (_) @value (field_pattern name: (field_identifier) @key pattern: (identifier) @name) @local (#not-match? @name "^[A-Z]"))
(struct_pattern type: (_) @of (field_pattern name: (field_identifier) @label))
(tuple_struct_pattern type: (_) (identifier) @name @local (#not-match? @name "^[A-Z]"))
([
  (tuple_pattern (identifier) @name @local) (slice_pattern (identifier) @name @local) (or_pattern (identifier) @name @local)
  (mut_pattern (identifier) @name @local) (ref_pattern (identifier) @name @local) (reference_pattern (identifier) @name @local)
  (captured_pattern . (identifier) @name @local) (match_pattern . (identifier) @name @local)
  (let_condition pattern: (identifier) @name @local)
] (#not-match? @name "^[A-Z]"))
(closure_expression) @closure
(closure_expression body: (_) @returned)
[(block) (match_arm) (if_expression) (while_expression) (for_expression)] @block

; Among a macro's tokens, only a capital name that begins a path can be trusted to mean what it does outside.
(token_tree ["::" "."] . (identifier) @name @ignore @unread)
(token_tree (identifier) @name @ignore @unread (#not-match? @name "^[A-Z]"))
(token_repetition (identifier) @name @ignore @unread)
[(token_tree_pattern (identifier) @name) (token_repetition_pattern (identifier) @name)] @ignore
(attribute . (identifier) @name @ignore @unread)
((string_content) @unread (#match? @unread "\\{[A-Z]\\w*[:}]"))

; Expressions and types
(macro_invocation macro: (_) @callee) @call @macro
(call_expression function: (macro_invocation macro: (_) @_name) arguments: (arguments . (_) @of) (#any-of? @_name "vec" "dbg" "pin")) @same
(call_expression function: (macro_invocation macro: (_) @_name) arguments: (arguments . (_) @of) (#eq? @_name "ready")) @unwrap
(call_expression function: (macro_invocation macro: (_) @_name) (#eq? @_name "format")) @literal
(try_expression
  (call_expression function: (generic_function function: (field_expression field: (_) @_name) type_arguments: (type_arguments . (_) @of .)))
  (#eq? @_name "parse")) @cast
(call_expression function: (_) @callee arguments: (_) @items) @call
(struct_expression name: (_) @callee) @new
(struct_expression name: (_) @of body: (field_initializer_list (field_initializer field: (field_identifier) @label)))
(struct_expression name: (_) @of body: (field_initializer_list (shorthand_field_initializer) @label))
(field_expression value: (_) @of field: (field_identifier) @property) @member
(scoped_identifier path: (_) @of name: (_) @property) @member @static
(scoped_type_identifier path: (_) @of name: (_) @property) @member @static
(generic_type type: (_) @of type_arguments: (type_arguments . (lifetime) . [(type_identifier) (generic_type) (scoped_type_identifier)] @item)) @apply
(generic_type type: (_) @of type_arguments: (type_arguments . (lifetime))) @same
(generic_type type: (_) @of type_arguments: (_) @items) @apply
(generic_type_with_turbofish type: (_) @of type_arguments: (_) @items) @apply
(generic_function function: (_) @of type_arguments: (_) @items) @apply
(function_type trait: (_) @of parameters: (_) @items) @apply
(index_expression . (_) @of . (range_expression)) @same
(index_expression . (_) @of) @apply
(type_cast_expression type: (_) @of) @cast
(qualified_type type: (_) @of) @same
[(reference_type type: (_) @of) (pointer_type type: (_) @of) (type_binding type: (_) @of)] @same
[(reference_expression value: (_) @of) (block (_expression) @of .) (match_arm value: (_) @of)] @same
[(try_expression (_) @of) (await_expression (_) @of)] @unwrap
(if_expression consequence: (_) @item alternative: (_) @item) @either
(match_expression body: (_) @of) @same
[(match_block) (trait_bounds) (bounded_type)] @either
[(tuple_expression) (tuple_type)] @tuple
[(array_expression) (array_type)] @list
(self) @this
([(identifier) (type_identifier)] @this_type (#eq? @this_type "Self"))
[(lifetime) (removed_trait_bound) (unit_type) (unit_expression) (never_type)] @nothing
[(return_expression) (break_expression) (continue_expression)] @nothing
[(string_literal) (raw_string_literal) (char_literal) (integer_literal) (float_literal) (boolean_literal)] @literal
[(identifier) (type_identifier) (primitive_type)] @reference
