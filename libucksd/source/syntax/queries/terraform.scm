; `terraform_names` has made each block's first words the prefix that expressions name it by.
(block . (identifier) @_kind . (string_lit (template_literal) @owner) . (string_lit (template_literal) @name) (#any-of? @_kind "resource" "data" "ephemeral")) @variable
(block . (identifier) @owner . (string_lit (template_literal) @name) . (block_start) (#any-of? @owner "var" "output" "module")) @variable
(block . (identifier) @owner . (block_start) (body (attribute . (identifier) @name) @variable) (#eq? @owner "local"))

;;; References

(block . (identifier) . (string_lit (template_literal) @reference) . (string_lit))
(block . (identifier) @reference (#any-of? @reference "var" "output" "module" "local"))
; A module's arguments are the variables of its folder, and its members the outputs.
(block . (identifier) @_kind . (string_lit (template_literal) @name) (#eq? @_kind "var")) @field
(block
  . (identifier) @_kind
  . (string_lit (template_literal) @name)
  (body (attribute . (identifier) @_source (expression (collection_value (tuple (expression) . (expression (literal_value (string_lit) @path)) @value)))))
  (#eq? @_kind "module")
  (#eq? @_source "source"))
(block
  . (identifier) @_kind
  (body
    (attribute . (identifier) @_source (expression (collection_value (tuple (expression (literal_value (string_lit) @path)) @of . (expression)))))
    (attribute . (identifier) @label))
  (#eq? @_kind "module")
  (#eq? @_source "source"))
(block
  . (identifier) @_kind
  (body
    (attribute . (identifier) @label)
    (attribute . (identifier) @_source (expression (collection_value (tuple (expression (literal_value (string_lit) @path)) @of . (expression))))))
  (#eq? @_kind "module")
  (#eq? @_source "source"))
; The attributes of anything else are a provider's, or keys of a map.
(block (string_lit (template_literal) @name) . (block_start) @value @literal)
(block . (identifier) @_kind . (block_start) @value @literal (body (attribute . (identifier) @name)) (#eq? @_kind "local"))
; An instance has the members of its collection.
(for_expr (_ (for_intro (identifier) @name (expression) @value) @local) @within)

([(variable_expr) (get_attr) (literal_value) (index)] @of . (get_attr (identifier) @property) @member)
((get_attr) @of . (index) @same)
((get_attr) @of . (splat (_ . (get_attr (identifier) @property) @member)))
(expression (get_attr) @of .) @same
(variable_expr (identifier) @reference)
