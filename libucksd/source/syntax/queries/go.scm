(function_declaration name: (_) @name) @function
(method_declaration receiver: (parameter_list (parameter_declaration type: (_) @owner)) name: (_) @name) @function
(method_elem name: (_) @name) @function
(type_spec name: (_) @name type: (interface_type)) @interface
[(type_spec name: (_) @name) (type_alias name: (_) @name)] @type
(field_declaration name: (field_identifier) @name) @variable
[(var_spec name: (identifier) @name) (const_spec name: (identifier) @name)] @variable
(short_var_declaration left: (expression_list . (identifier) @name .) right: (expression_list . (func_literal) @body .)) @function
(func_literal) @closure

;;; References

(package_clause (_) @name @ignore)
(import_spec name: (package_identifier) @name path: (_) @from) @import
(import_spec !name path: (_) @name @from) @import
(import_spec name: (dot) path: (_) @from) @wildcard
(import_spec name: (blank_identifier) path: (_) @path)

(parameter_declaration name: (identifier) @name type: (_) @declared) @parameter
(variadic_parameter_declaration name: (identifier) @name type: (_) @item) @parameter @list @declared
(type_parameter_declaration name: (identifier) @name type: (_) @declared) @type_parameter
(method_declaration
  receiver: (parameter_list (parameter_declaration type: [
    (generic_type type_arguments: (_ (type_elem (type_identifier) @name @type_parameter)))
    (pointer_type (generic_type type_arguments: (_ (type_elem (type_identifier) @name @type_parameter))))
  ])))
(field_declaration name: (field_identifier) @name type: (_) @declared) @field
(field_declaration !name type: (_) @base)
(field_declaration
  !name
  type: [(type_identifier) @name (qualified_type name: (_) @name) (generic_type type: (type_identifier) @name)] @declared) @field
(interface_type (type_elem . (_) @base .))
(type_spec type: [(slice_type) (map_type) (array_type)] @base)
(type_alias name: (_) @name type: (_) @value)
(var_spec name: (identifier) @name type: (_) @declared)
(const_spec name: (identifier) @name type: (_) @declared)
(var_spec . name: (identifier) @name . value: (_) @value)
(short_var_declaration left: (expression_list . (identifier) @name .) right: (_) @value) @local
(short_var_declaration left: (expression_list . (identifier) @name . (_)) @among right: (_) @value) @local
(short_var_declaration left: (expression_list (_) . (identifier) @name) @among right: (_) @value) @local
(receive_statement left: (expression_list . (identifier) @name) right: (_) @value) @local
(range_clause left: (expression_list (_) . (identifier) @name) right: (_) @each) @local
(range_clause left: (expression_list . (identifier) @name)) @local
(type_switch_statement alias: (expression_list (identifier) @name) value: (_) @local)
(_ result: (_) @returns)
(function_type) @closure
[(field_declaration type: (struct_type) @record) (slice_type element: (struct_type) @record) (composite_literal type: (struct_type) @record)]
[(var_spec type: (struct_type) @record) (map_type value: (struct_type) @record)]
[(block) (if_statement) (for_statement) (expression_switch_statement) (type_switch_statement)] @block
[(expression_case) (type_case) (default_case) (communication_case)] @block

(call_expression function: (_) @of type_arguments: (_) @items @apply)
(call_expression type_arguments: (_) @callee arguments: (_) @items) @call
(call_expression function: (_) @callee arguments: (_) @items) @call
(type_conversion_expression type: (_) @callee operand: (_) @item) @call
(composite_literal type: (_) @callee) @new
(composite_literal type: [(type_identifier) (qualified_type) (generic_type)] @of body: (_ (keyed_element key: (_ (identifier) @label))))
(literal_element (literal_value (keyed_element key: (_ (identifier) @label))))
(selector_expression operand: (_) @of field: (_) @property) @member
(qualified_type package: (_) @of name: (_) @property) @member
(type_assertion_expression type: (_) @of) @cast
(generic_type type: (_) @of type_arguments: (_) @items) @apply
(index_expression operand: (_) @of) @apply
(unary_expression operator: "<-" operand: (_) @of) @apply
(slice_expression operand: (_) @of) @same
(parameter_declaration type: (_) @of) @same
[(expression_list) (parameter_list)] @tuple
[(slice_type element: (_) @item) (array_type element: (_) @item) (implicit_length_array_type element: (_) @item)] @list
[(map_type value: (_) @item) (channel_type value: (_) @item)] @list
(nil) @nothing
[(interpreted_string_literal) (raw_string_literal) (int_literal) (float_literal) (true) (false)] @literal
[(identifier) (type_identifier) (package_identifier)] @reference
