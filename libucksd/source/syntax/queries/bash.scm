(function_definition name: (word) @name) @function
; It holds for that command alone.
(command (variable_assignment name: (variable_name) @name) @ignore)
(function_definition body: (_ (declaration_command "export" (variable_assignment name: (variable_name) @name) @field @global)))
(declaration_command (word) @_flags (variable_assignment name: (variable_name) @name) @variable @global (#match? @_flags "^-\\w*g"))
(variable_assignment name: (variable_name) @name) @variable
(expansion . (variable_name) @name operator: ":=") @variable

;;; References

(command name: (command_name) @_source . argument: (_) @from (#any-of? @_source "source" ".")) @wildcard

(declaration_command ["local" "declare" "typeset"] [(variable_name) @name @local (variable_assignment name: (variable_name) @name) @local])
[(variable_assignment name: (variable_name) @name) (expansion . (variable_name) @name operator: ":=")] @assigned
(for_statement variable: (variable_name) @name @assigned)

(command name: (command_name (word) @callee @reference (#match? @callee "^[\\w:-]+$"))) @call
; As in `trap cleanup EXIT`, or a function that is given to another.
(command argument: (word) @mention (#match? @mention "^[^\\W\\d][\\w:-]*$"))
(array (word) @mention (#match? @mention "^[^\\W\\d][\\w:-]*$"))
(command name: (command_name) @_runner argument: [(string) (raw_string)] @unread (#any-of? @_runner "trap" "eval" "bash" "sh" "alias"))
(variable_name) @reference
