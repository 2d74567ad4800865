; What CSS and SCSS share.

; A rule defines the classes and ids that it styles. Others that it names are defined where they first stand.
(rule_set
  (selectors [
    (class_selector (class_name) @name)
    (id_selector (id_name) @name)
    (descendant_selector [(class_selector (class_name) @name) (id_selector (id_name) @name)] .)
    (child_selector [(class_selector (class_name) @name) (id_selector (id_name) @name)] .)
    (pseudo_class_selector . [(class_selector (class_name) @name) (id_selector (id_name) @name)])
    (pseudo_element_selector . [(class_selector (class_name) @name) (id_selector (id_name) @name)])
  ])
  (#not-match? @name "\\\\")) @variable @global
([(class_selector (class_name) @name) (id_selector (id_name) @name)] @field @global (#not-match? @name "\\\\"))
(declaration (property_name) @name (#match? @name "^--")) @variable @global
(keyframes_statement (keyframes_name) @name) @variable @global
(at_rule (at_keyword) @_rule . (keyword_query) @name (#eq? @_rule "@property")) @variable @global

;;; References

(import_statement [(string_value) @path (call_expression (arguments (_) @path))])
; A selector that says more than a name is a use of it too.
(selectors [(class_selector . (class_name)) (id_selector . (id_name))] @literal)
([(class_selector (class_name) @callee @reference) (id_selector (id_name) @callee @reference)] @call (#not-match? @callee "\\\\"))
((plain_value) @reference (#match? @reference "^--[\\w-]+$"))
(declaration (property_name) @_property (plain_value) @reference (#match? @_property "animation(?:-name)?$|^composes$"))
