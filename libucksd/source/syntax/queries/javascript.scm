(field_definition property: (_) @name value: [(arrow_function) (function_expression)] @body) @function
(field_definition property: [(property_identifier) (private_property_identifier)] @name) @field
(field_definition value: (_) @locals) ; The keys in a field's value are not fields.

;;; References

(formal_parameters [(identifier) @name (assignment_pattern left: (identifier) @name right: (_) @value)] @parameter)
(field_definition property: (_) @name value: (_) @value)
(class_heritage (_) @base)
