(call
  target: (identifier) @_keyword
  (arguments . [
    (identifier) @name
    (call target: (identifier) @name)
    (binary_operator left: [(identifier) @name (call target: (identifier) @name)] operator: "when")
  ])
  (#match? @_keyword "^def(?:p|macrop?|guardp?|delegate|np?)?$")
  (#not-eq? @name "unquote")) @function
(call
  target: (identifier) @_keyword
  (arguments . (binary_operator left: (identifier) operator: _ @name))
  (#match? @_keyword "^def(?:p|macrop?)?$")
  (#not-eq? @name "when")) @function
(call target: (identifier) @_keyword (arguments . (alias) @name) (#eq? @_keyword "defprotocol")) @interface
(call target: (identifier) @_keyword (arguments . [(alias) @name (identifier) @name (dot right: (alias) @name)]) (#any-of? @_keyword "defmodule" "defimpl")) @type

; Types and callbacks are variables to the index, so that each is not a chunk of its own.
(unary_operator
  operator: "@"
  operand: (call
    target: (identifier) @_keyword
    (arguments (binary_operator left: [
      (identifier) @name
      (call target: (identifier) @name)
      (binary_operator left: (call target: (identifier) @name))
    ])))
  (#any-of? @_keyword "type" "typep" "opaque" "callback" "macrocallback")) @variable
(unary_operator
  operator: "@"
  operand: (call target: (identifier) @name (arguments))
  (#not-match? @name "^(?:(?:module|type|short)?doc|spec|typep?|opaque|(?:macro)?callback|impl|behaviour|derive|enforce_keys|deprecated|compile|dialyzer|optional_callbacks|(?:before|after)_compile|external_resource|(?:module|describe)?tag)$")) @variable @apart
(call
  target: (identifier) @_keyword
  (arguments [
    (list [(atom) @name @variable @apart (keywords (pair key: (keyword) @name) @variable @apart)])
    (keywords (pair key: (keyword) @name) @variable @apart)
  ])
  (#any-of? @_keyword "defstruct" "defexception"))
(call
  target: (identifier) @_keyword
  (arguments . (atom) @name)
  (#any-of? @_keyword "field" "belongs_to" "has_one" "has_many" "many_to_many" "embeds_one" "embeds_many")) @variable @apart

;;; References

; Aliases and imports
(call target: (identifier) @_keyword (#any-of? @_keyword "alias" "import" "require" "use")) @importing
(call target: (identifier) @_keyword (arguments . (alias) @name @value .) (#eq? @_keyword "alias")) @import
(call target: (identifier) @_keyword (arguments . (dot right: (alias) @name) @value .) (#eq? @_keyword "alias")) @import
(call target: (identifier) @_keyword (arguments . (dot right: (tuple (alias) @name @value @import))) (#eq? @_keyword "alias"))
(dot left: (_) @of right: (tuple (alias) @member @property))
(call
  target: (identifier) @_keyword
  (arguments . (_) @value (keywords (pair key: (_) @_as value: (alias) @name)))
  (#any-of? @_keyword "alias" "require")
  (#match? @_as "^as:")) @import
(call
  target: (identifier) @_keyword
  (arguments . (alias) @name @value (keywords . (pair key: (_) @_option) .))
  (#eq? @_keyword "alias")
  (#match? @_option "^warn:")) @import
(call target: (identifier) @_keyword (arguments . (_) @value) (#eq? @_keyword "import")) @wildcard
(call
  target: (identifier) @_keyword
  (arguments . (_) @of (keywords (pair value: (list (keywords (pair key: (_) @mention))))))
  (#eq? @_keyword "import"))

; An implementation is not a second definition of its protocol.
(call target: (identifier) @_keyword (arguments . [(alias) (identifier)] @name @ignore @base) (#eq? @_keyword "defimpl")) @record
(call target: (identifier) @_keyword (do_block) @record (#eq? @_keyword "quote"))
(unary_operator operand: (call target: (identifier) @_keyword (arguments (alias) @base)) (#eq? @_keyword "behaviour"))
(unary_operator
  operand: (call
    target: (identifier) @_keyword
    (arguments (binary_operator left: [(call target: (identifier) @name) (binary_operator left: (call target: (identifier) @name))])))
  (#any-of? @_keyword "callback" "macrocallback")) @function
(unary_operator
  operand: (call target: (identifier) @_keyword (arguments (binary_operator left: [(identifier) @name (call target: (identifier) @name)])))
  (#any-of? @_keyword "type" "typep" "opaque")) @type @apart
(call
  target: (identifier) @_keyword
  (arguments . [(identifier) @name (call target: (identifier) @name) (binary_operator left: (call target: (identifier) @name))])
  (#any-of? @_keyword "defp" "defmacrop" "defguardp")) @private
(call
  target: (identifier) @_keyword
  (arguments . (call target: (identifier) @mention) (keywords (pair key: (_) @_to value: (_) @of)))
  (#eq? @_keyword "defdelegate")
  (#match? @_to "^to:"))

; The head of a definition or of a spec looks like a call.
(call
  target: (identifier) @_keyword
  (arguments . [(call) @literal (binary_operator left: (call) @literal operator: "when")])
  (#match? @_keyword "^def(?:p|macrop?|guardp?|delegate|np?)?$"))
(unary_operator operator: "@" operand: (call target: (identifier) (arguments)) @literal)
(unary_operator
  operand: (call
    target: (identifier) @_keyword
    (arguments (binary_operator left: [(call target: (_) @name) (binary_operator left: (call target: (_) @name))])))
  (#eq? @_keyword "spec")) @ignore
(unary_operator
  operand: (call
    target: (identifier) @_keyword
    (arguments (binary_operator left: [(call) @literal (binary_operator left: (call) @literal)])))
  (#any-of? @_keyword "spec" "type" "typep" "opaque" "callback" "macrocallback"))

; Expressions
(unary_operator operator: "@" operand: (identifier) @property @label) @member
((identifier) @this_type (#eq? @this_type "__MODULE__"))
(call target: (dot left: (identifier) @of right: (identifier) @property @label) . (#not-eq? @of "__MODULE__")) @member
(call target: (dot left: (_) @of right: (identifier) @property @member @callee)) @call
(call target: (identifier) @callee @reference) @call
(dot left: (_) @of right: (alias) @property) @member
(map (struct (_) @of) (map_content [(keywords (pair key: (keyword) @label)) (binary_operator right: (keywords (pair key: (keyword) @label)))]))
(pair key: (keyword) @label)
(atom) @mention
; A name with no brackets is a variable, which nothing outside its function can use, except in these places.
(binary_operator operator: "|>" right: (identifier) @callee @reference) @call
(unary_operator operator: "&" operand: (binary_operator left: (identifier) @callee @reference operator: "/") @call)
(unary_operator
  operand: (call
    target: (identifier) @_keyword
    (arguments (binary_operator [
      right: (identifier) @reference
      right: (_ [(identifier) @reference (_ [(identifier) @reference (_ [(identifier) @reference (_ (identifier) @reference)])])])
      left: (call (arguments [(identifier) @reference (_ (identifier) @reference .)]))
    ])))
  (#any-of? @_keyword "spec" "type" "typep" "opaque" "callback" "macrocallback"))
(sigil (sigil_name) @_kind (#any-of? @_kind "H" "L" "E")) @unread
(alias) @reference
