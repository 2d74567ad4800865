[(function_signature name: (_) @name) (method_signature name: (_) @name) (abstract_method_signature name: (_) @name)] @function
(public_field_definition name: (_) @name value: [(arrow_function) (function_expression)] @body) @function
(public_field_definition name: [(property_identifier) (private_property_identifier)] @name) @field
(public_field_definition value: (_) @locals) ; The keys in a field's value are not fields.
(interface_body (property_signature name: (_) @name) @field)
(object_type (property_signature name: (_) @name) @variable)
(required_parameter [(accessibility_modifier) "readonly"] pattern: (identifier) @name) @field
(optional_parameter [(accessibility_modifier) "readonly"] pattern: (identifier) @name) @field
(enum_body [(property_identifier) @name (enum_assignment name: (_) @name)] @field)
(interface_declaration name: (_) @name) @interface
[(abstract_class_declaration name: (_) @name) (enum_declaration name: (_) @name) (type_alias_declaration name: (_) @name)] @type
(internal_module name: (_) @name body: (_) @body) @module

;;; References

(import_require_clause (identifier) @name source: (_) @from) @import
(import_alias . (identifier) @name . (_) @value) @import
(export_statement "=" (_) @value) @default

[(required_parameter pattern: (identifier) @name) (optional_parameter pattern: (identifier) @name)] @parameter
(_ pattern: (identifier) @name type: (_) @declared)
(_ pattern: (identifier) @name value: (_) @value)
(_
  pattern: (object_pattern [
    (shorthand_property_identifier_pattern) @name @key
    (object_assignment_pattern left: (shorthand_property_identifier_pattern) @name @key)
  ])
  type: (_) @value)
(required_parameter pattern: (this) type: (_) @extends)
(type_parameter name: (_) @name constraint: (_)? @declared) @type_parameter
(variable_declarator name: (identifier) @name type: (_) @declared)
(public_field_definition name: (_) @name type: (_) @declared)
(public_field_definition name: (_) @name value: (_) @value)
(property_signature name: (_) @name type: (_)? @declared) @field
(type_alias_declaration name: (_) @name value: (_) @value)
(_ return_type: (_) @returns)
(constructor_type type: (_) @returns)
[(function_type) (constructor_type) (call_signature) (construct_signature)] @closure
(object_type) @record
(extends_clause value: (_) @of type_arguments: (_) @items) @apply @base
(extends_clause value: (_) @base !type_arguments)
(implements_clause (_) @base)
(extends_type_clause type: (_) @base)

(call_expression function: (_) @of type_arguments: (_) @items @apply)
(call_expression type_arguments: (_) @callee arguments: (_) @items) @call
(new_expression constructor: (_) @of type_arguments: (_) @items @apply)
(new_expression type_arguments: (_) @callee arguments: (_)? @items) @new
(nested_type_identifier module: (_) @of name: (_) @property) @member
(nested_identifier object: (_) @of property: (_) @property) @member
(generic_type name: (_) @of type_arguments: (_) @items) @apply
(as_expression . (_) (_) @of .) @cast
(satisfies_expression . (_) @of) @same
[(union_type) (intersection_type)] @either
(conditional_type consequence: (_) @item alternative: (_) @item) @either
(array_type) @list
(tuple_type) @tuple
(this_type) @this_type
((predefined_type) @literal (#any-of? @literal "string" "number" "boolean"))
((predefined_type) @nothing (#any-of? @nothing "void" "never"))
(index_type_query) @literal
(type_identifier) @reference
