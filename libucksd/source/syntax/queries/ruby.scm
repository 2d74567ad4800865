[(method name: (_) @name) (singleton_method name: (_) @name)] @function
[(class name: (constant) @name) (module name: (constant) @name)] @type
(class name: (scope_resolution scope: (_)? @owner name: (_) @name)) @type
(module name: (scope_resolution scope: (_)? @owner name: (_) @name)) @type
(assignment left: [(constant) @name (scope_resolution scope: (_) @owner name: (_) @name)] right: (lambda) @body) @function
(assignment left: [(constant) @name (global_variable) @name (scope_resolution scope: (_) @owner name: (_) @name)]) @variable
(operator_assignment left: (constant) @name) @variable
(assignment left: (left_assignment_list [(constant) @name (rest_assignment (constant) @name) (destructured_left_assignment (constant) @name)])) @variable
(program (assignment left: (identifier) @name right: (lambda) @body) @function @private)
(program (assignment left: [(identifier) @name (left_assignment_list (identifier) @name)]) @variable @private)
(assignment left: [(instance_variable) @name (class_variable) @name (left_assignment_list (instance_variable) @name)]) @field
(operator_assignment left: [(instance_variable) (class_variable)] @name) @field

; Methods that a call defines are variables to the index, so that each is not a chunk of its own.
(alias name: [(identifier) (simple_symbol) (setter)] @name) @variable
(call
  !receiver
  method: (identifier) @_macro
  arguments: (argument_list (simple_symbol) @name)
  (#match? @_macro "^(?:[cm]?attr(?:_reader|_writer|_accessor)?|class_attribute|delegate)$")) @variable @callable
(call
  !receiver
  method: (identifier) @_macro
  arguments: (argument_list . (simple_symbol) @name)
  (#match? @_macro "^(?:alias_method|define_method|scope|has_many|has_one(?:_attached)?|has_many_attached|belongs_to|has_and_belongs_to_many|attribute|enum)$")) @variable @callable
(assignment
  left: (constant)
  right: (call receiver: (constant) @_maker arguments: (argument_list (simple_symbol) @name @variable @callable))
  (#any-of? @_maker "Struct" "Data"))

; What these blocks define belongs to the type around them.
(call method: (_) @_method block: (_) @closure (#not-match? @_method "^(?:included|class_methods|class_eval|module_eval|new|define)$"))
(lambda) @closure

;;; References

(call
  !receiver
  method: (identifier) @_load
  arguments: (argument_list . (string . (string_content) @from .))
  (#any-of? @_load "require" "require_relative" "load")) @path
(call method: (identifier) @_load arguments: (argument_list (string . (string_content) @path .)) (#eq? @_load "autoload"))

(alias name: [(identifier) (simple_symbol) (setter)] @name) @function
(call
  !receiver
  method: (identifier) @_macro
  arguments: (argument_list . (simple_symbol) @name)
  (#any-of? @_macro "alias_method" "define_method" "scope")) @function
(assignment left: (constant) @name right: (call receiver: (constant) @_maker) @body (#any-of? @_maker "Struct" "Data" "Class" "Module")) @type
(assignment left: (constant) right: (call receiver: (constant) @_maker arguments: (argument_list . (_) @base)) (#eq? @_maker "Class"))
(setter name: (_) @name @ignore)
(superclass (_) @base)
(call
  !receiver
  method: (identifier) @_mixin
  arguments: (argument_list [(constant) (scope_resolution)] @base)
  (#any-of? @_mixin "include" "extend" "prepend"))

; Parameters and variables
[(method_parameters (identifier) @name @parameter) (lambda_parameters (identifier) @name @parameter)]
[(block_parameters (identifier) @name @parameter) (destructured_parameter (identifier) @name @parameter)]
[(optional_parameter name: (_) @name value: (_) @value) (keyword_parameter name: (_) @name value: (_)? @value)] @parameter
[(splat_parameter name: (_) @name) (hash_splat_parameter name: (_) @name) (block_parameter name: (_) @name)] @parameter
(assignment left: (identifier) @name @local)
(operator_assignment left: (identifier) @name @local)
(assignment left: [(identifier) (constant) (instance_variable) (class_variable) (global_variable)] @name right: (_) @value)
(operator_assignment left: [(identifier) (instance_variable) (class_variable)] @name operator: "||=" right: (_) @value)
[(left_assignment_list (identifier) @name @local) (destructured_left_assignment (identifier) @name @local) (rest_assignment (identifier) @name @local)]
(rescue exceptions: (exceptions . (_) @declared .) variable: (exception_variable (identifier) @name @local))
(exception_variable (identifier) @name @local)
(for pattern: (identifier) @name @local)
[(in_clause pattern: (identifier) @name @local) (array_pattern (identifier) @name @local) (find_pattern (identifier) @name @local)]
[(as_pattern name: (_) @name @local) (keyword_pattern value: (identifier) @name @local) (keyword_pattern key: (hash_key_symbol) @name @local !value)]
(return (argument_list . (_) @returned .))
(method body: (body_statement (_) @returned .))
(singleton_method body: (body_statement (_) @returned .))

; Expressions
[(class name: (scope_resolution) @literal) (module name: (scope_resolution) @literal)]
(assignment left: (call receiver: (_) @of method: (_) @setter))
(operator_assignment left: (call receiver: (_) @of method: (_) @setter))
(left_assignment_list (call receiver: (_) @of method: (_) @setter))
(assignment left: (call receiver: (_) @of method: (_) @property @label) @member)
(assignment left: (call method: (_) @literal))
(call receiver: (_) @of method: (_) @property @member)
(call receiver: [(constant) (scope_resolution)] @callee method: (identifier) @_new (#eq? @_new "new")) @new
(call method: (_) @callee) @call
(scope_resolution scope: (_) @of name: (_) @property) @member
[(instance_variable) (class_variable)] @member @property @label
(alias alias: (simple_symbol) @member @property)
(call
  !receiver
  method: (identifier) @_macro
  arguments: (argument_list (simple_symbol) @member @property)
  (#match? @_macro "^(?:(?:\\w+_)?(?:before|after|around)_\\w+|validate|helper_method|private|protected|public|module_function)$"))
; Any other symbol may name a method, unless it is a key.
[(argument_list (simple_symbol) @mention) (block_argument (simple_symbol) @mention) (array (simple_symbol) @mention)]
[(pair value: (simple_symbol) @mention) (assignment right: (simple_symbol) @mention) (bare_symbol) @mention]
(pair key: (hash_key_symbol) @reference !value)
(pair key: (hash_key_symbol) @label value: (_))
(element_reference object: (_) @of) @apply
(conditional consequence: (_) @item alternative: (_) @item) @either
(binary operator: ["||" "or"]) @either
[(assignment right: (_) @of) (operator_assignment operator: "||=" right: (_) @of)] @same
(self) @this
(nil) @nothing
[(string) (integer) (float) (true) (false) (regex) (array) (hash)] @literal
[(identifier) (constant) (global_variable)] @reference
