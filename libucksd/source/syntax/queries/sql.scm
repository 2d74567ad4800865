(create_table . (keyword_create) (keyword_table) . [(keyword_if) (keyword_not) (keyword_exists)]* . (object_reference schema: (_)? @owner name: (_) @name)) @type
[(create_view (object_reference schema: (_)? @owner name: (_) @name)) (create_materialized_view (object_reference schema: (_)? @owner name: (_) @name))] @type
(create_type (keyword_type) . (object_reference schema: (_)? @owner name: (_) @name)) @type
(create_function (object_reference schema: (_)? @owner name: (_) @name) . (function_arguments)) @function
(create_procedure (object_reference schema: (_)? @owner name: (_) @name) . (function_arguments)) @function
(create_trigger [(keyword_trigger) (keyword_exists)] . (object_reference schema: (_)? @owner name: (_) @name)) @variable
(create_sequence [(keyword_sequence) (keyword_exists)] . (object_reference schema: (_)? @owner name: (_) @name)) @variable
(create_index column: (_) @name) @variable
(column_definitions (column_definition name: (_) @name) @variable)
(alter_table (object_reference name: (_) @owner) (add_column (column_definition name: (_) @name) @variable))
(constraint name: (_) @name) @variable
(enum_elements (literal) @name @variable)

;;; References

(add_column (column_definition name: (_) @name) @field)
(function_argument . (identifier) @name) @parameter
(function_argument . [(keyword_in) (keyword_out) (keyword_inout)] . (identifier) @name) @parameter
(statement (cte . (identifier) @name) @type_parameter) @within
(create_query (cte . (identifier) @name) @type_parameter) @within
(relation (object_reference) @declared alias: (identifier) @name) @type_parameter
(term alias: (identifier) @name) @ignore
(statement [(select) (update) (insert) (delete) (cte)]) @block
[(subquery) (create_query)] @block

; The name of what a statement creates is no use of it.
[(create_view (object_reference) @literal) (create_materialized_view (object_reference) @literal)]
(create_table [(keyword_table) (keyword_exists)] . (object_reference) @literal)
[(create_function (object_reference) @literal . (function_arguments)) (create_procedure (object_reference) @literal . (function_arguments))]
[(create_type (keyword_type) . (object_reference) @literal) (create_trigger [(keyword_trigger) (keyword_exists)] . (object_reference) @literal)]
(create_sequence [(keyword_sequence) (keyword_exists)] . (object_reference) @literal)

(invocation . (object_reference) @callee) @call
(create_trigger [(keyword_function) (keyword_procedure)] . (object_reference) @callee) @call
(field (object_reference) @of name: (_) @property) @member
(insert (object_reference) @of (list (column (_) @label)))
(update (relation . (object_reference) @of) (assignment left: (field . name: (_) @label)))
(create_index (object_reference) @of (index_fields (field column: (_) @label)))
(column_definition (keyword_references) . (object_reference) @of (identifier) @label)
(constraint (keyword_references) . (object_reference) @of (identifier) @label)
; Which table has a column that is named alone is not resolved.
[(field . name: (_) @label) (field column: (_) @label) (column (identifier) @label)]
[(drop_column name: (_) @label) (alter_column name: (_) @label) (rename_column (identifier) @label)]
; Its definition may have left the schema out.
(object_reference schema: (_) @of name: (_) @property) @member @unread
[(function_body) (procedure_body)] @unread
(identifier) @reference
