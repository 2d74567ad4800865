; An element calls its component.

;;; References

([(jsx_opening_element name: (identifier) @name) (jsx_self_closing_element name: (identifier) @name)] @ignore (#match? @name "^[a-z]"))
(jsx_closing_element name: (identifier) @name @ignore)
([(jsx_opening_element name: (_) @callee) (jsx_self_closing_element name: (_) @callee)] @call (#match? @callee "^[A-Z_$]|\\."))
(jsx_attribute . (property_identifier) @label)
[(jsx_element) (jsx_self_closing_element)] @literal
