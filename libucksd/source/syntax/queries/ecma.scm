; What JavaScript and TypeScript share.

(variable_declarator
  name: (identifier) @name
  value: (call_expression function: (identifier) @_require arguments: (arguments . (string) @from))
  (#eq? @_require "require")) @import
(variable_declarator
  name: (identifier) @name
  value: (member_expression object: (call_expression function: (identifier) @_require)) @value
  (#eq? @_require "require")) @import
(variable_declarator
  name: (object_pattern [(shorthand_property_identifier_pattern) @name (pair_pattern value: (identifier) @name)])
  value: [(call_expression function: (_) @_require) (await_expression (call_expression function: (_) @_require))]
  (#any-of? @_require "require" "import")) @import

; What a decorator is given is no member of the class around it.
(decorator) @locals
(decorator (call_expression arguments: (arguments (object (pair key: (_) @name) @ignore))))

[(function_declaration name: (_) @name) (generator_function_declaration name: (_) @name)] @function
(method_definition name: [(property_identifier) (private_property_identifier) (string)] @name) @function
(class_declaration name: (_) @name) @type
(variable_declarator name: (identifier) @name value: (class) @body) @type
(variable_declarator name: (identifier) @name value: [(arrow_function) (function_expression) (generator_function)] @body) @function
(variable_declarator
  name: (identifier) @name
  value: (call_expression function: (_) @_wrapper arguments: (arguments . [(arrow_function) (function_expression)] @body))
  (#match? @_wrapper "(?:Callback|Event|Fn|memo|forwardRef|observer|debounce|throttle)$")) @function
(pair key: [(property_identifier) (string)] @name value: [(arrow_function) (function_expression)] @body) @function

(assignment_expression
  left: (member_expression object: (_) @_exports property: (_) @name)
  right: [(arrow_function) (function_expression)] @body
  (#any-of? @_exports "exports" "module.exports" "window" "globalThis")) @function
(assignment_expression
  left: (member_expression object: (member_expression object: (_) @owner property: (_) @_prototype) property: (_) @name)
  right: [(arrow_function) (function_expression)] @body
  (#eq? @_prototype "prototype")) @function
(assignment_expression
  left: (member_expression object: [(identifier) (member_expression)] @owner property: (_) @name)
  right: [(arrow_function) (function_expression)] @body
  (#not-match? @owner "^(?:exports|module|window|globalThis|this)\\b")) @function
(assignment_expression left: (member_expression object: (this) property: (_) @name)) @field
(assignment_expression
  left: (member_expression object: (_) @_exports property: (_) @name)
  right: [(object) (array) (call_expression) (new_expression) (string) (template_string) (number) (regex) (class)]
  (#any-of? @_exports "exports" "module.exports" "window" "globalThis")) @variable
(program (expression_statement (assignment_expression
  left: (member_expression object: (identifier) @owner property: (_) @name)
  (#not-match? @owner "^(?:exports|module|window|globalThis)$")) @variable))
(program (expression_statement (assignment_expression
  left: (member_expression object: (member_expression object: (_) @owner property: (_) @_prototype) property: (_) @name)
  (#eq? @_prototype "prototype")) @variable))
(program (expression_statement (assignment_expression left: (identifier) @name right: [(arrow_function) (function_expression)] @body) @function))

; A function that is given its own name is defined once.
(variable_declarator name: (_) @_given value: [(function_expression name: (_) @name) (class name: (_) @name)] @ignore (#eq? @name @_given))
(pair key: (_) @_given value: (function_expression name: (_) @name) @ignore (#eq? @name @_given))
(assignment_expression left: (member_expression property: (_) @_given) right: (function_expression name: (_) @name) @ignore (#eq? @name @_given))
(function_expression name: (_) @name) @function
(class name: (_) @name) @type

(variable_declarator name: (identifier) @name) @variable
(variable_declarator name: (array_pattern (identifier) @name)) @variable
(variable_declarator
  name: (object_pattern [
    (shorthand_property_identifier_pattern) @name
    (pair_pattern value: (identifier) @name)
    (object_assignment_pattern left: (shorthand_property_identifier_pattern) @name)
  ])) @variable
(pair key: [(property_identifier) (string)] @name) @variable
[(arrow_function) (function_expression) (generator_function)] @closure

;;; References

; Imports and exports
[(import_statement) (export_statement source: (_)) (export_statement (export_clause))] @importing
(import_statement source: (_) @path)
(import_statement (import_clause (identifier) @name @whole) source: (_) @from) @import
(import_statement (import_clause (namespace_import (identifier) @name)) source: (_) @from) @import
(import_statement (import_clause (named_imports (import_specifier name: (_) @key alias: (_) @name))) source: (_) @from) @import
(import_statement (import_clause (named_imports (import_specifier name: (_) @key @name !alias))) source: (_) @from) @import
(export_statement (export_clause (export_specifier name: (_) @key alias: (_) @name)) source: (_) @from) @export
(export_statement (export_clause (export_specifier name: (_) @key @name !alias)) source: (_) @from) @export
(export_statement (export_clause (export_specifier name: (_) @value alias: (_) @name)) !source) @export
(export_statement (export_clause (export_specifier name: (_) @value @name !alias)) !source) @export
(export_statement (namespace_export (_) @name) source: (_) @from) @export
(export_statement "*" source: (_) @from) @wildcard @export
(export_statement "default" [declaration: (_) value: (_)] @value) @default
(assignment_expression left: (_) @_exports right: (_) @value (#eq? @_exports "module.exports")) @default
(variable_declarator name: (identifier) @value value: (assignment_expression) @_all (#match? @_all "^(?:exports *= *)?module\\.exports *=")) @default
(assignment_expression
  left: (member_expression object: (_) @_exports property: (_) @name)
  right: [(identifier) (member_expression)] @value
  (#any-of? @_exports "exports" "module.exports")) @export
(call_expression function: (_) @_require arguments: (arguments . (string) @from) (#any-of? @_require "require" "import")) @path

; Parameters and variables
(arrow_function parameter: (identifier) @name @parameter)
(variable_declarator name: (identifier) @name value: (_) @value)
(variable_declarator name: (array_pattern (identifier) @name) @among value: (_) @value)
(variable_declarator
  name: (object_pattern [
    (shorthand_property_identifier_pattern) @name @key
    (pair_pattern key: (property_identifier) @key value: (identifier) @name)
    (object_assignment_pattern left: (shorthand_property_identifier_pattern) @name @key)
  ])
  value: (_) @value)
(for_in_statement left: (identifier) @name operator: "of" right: (_) @each @local)
(for_in_statement left: (array_pattern (identifier) @name) @among right: (_) @each @local)
(for_in_statement left: (identifier) @name right: (_) @local)
(catch_clause parameter: (identifier) @name @local)
(shorthand_property_identifier_pattern) @name @local
(pair_pattern value: [(identifier) @name (assignment_pattern left: (identifier) @name)]) @local
(array_pattern [(identifier) @name (assignment_pattern left: (identifier) @name)] @local)
(rest_pattern (identifier) @name) @local
(assignment_expression left: (identifier) @name right: (_) @value) @assigned
(assignment_expression left: (member_expression property: (_) @name) right: (_) @value)
(pair key: (_) @name value: (_) @value)
(object (shorthand_property_identifier) @name @value @local)
(object (spread_element (_) @base))
(if_statement
  condition: (parenthesized_expression (binary_expression left: (identifier) @name operator: "instanceof" right: (_) @declared)) @narrowed
  consequence: (statement_block) @within)
(pair key: (_) @name value: (arrow_function)) @lexical
(method_definition "get" name: (_) @name) @getter
(return_statement (_) @returned)
(arrow_function body: (expression) @returned)
[(object) (class !name)] @record
[(statement_block) (for_statement) (for_in_statement) (catch_clause) (switch_body)] @block

; Expressions
(call_expression function: (_) @callee arguments: (_) @items) @call
(new_expression constructor: (_) @callee arguments: (_)? @items) @new
(decorator [(identifier) (member_expression)] @callee) @call
(member_expression object: (_) @of property: (_) @property) @member
(pair_pattern key: (property_identifier) @label)
(pair key: (property_identifier) @label)
(subscript_expression object: (_) @of) @apply
(ternary_expression consequence: (_) @item alternative: (_) @item) @either
(binary_expression operator: ["||" "??"]) @either
(binary_expression operator: "&&" right: (_) @of) @same
(assignment_expression right: (_) @of) @same
(await_expression (_) @of) @unwrap
(array) @list
(this) @this
(super) @super
[(null) (undefined)] @nothing
[(string) (template_string) (number) (regex) (true) (false) (unary_expression)] @literal
[(identifier) (shorthand_property_identifier)] @reference
