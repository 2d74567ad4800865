; `stylesheets` has cut each statement down to a form that the grammar reads.
[(mixin_statement name: (_) @name) (function_statement name: (_) @name)] @function @apart
(stylesheet (declaration (property_name) @name (#match? @name "^\\$")) @variable @apart)

;;; References

(declaration (property_name) @_rule . (string_value) @from . (plain_value) @name (#eq? @_rule "-use")) @import
(declaration (property_name) @_rule (string_value) @from (#eq? @_rule "-import")) @path
(declaration (property_name) @_rule . (string_value) @from (#eq? @_rule "-import")) @wildcard
(declaration (property_name) @name (#match? @name "^\\$")) @local
(declaration (property_name) @_rule (variable) @name @local (#eq? @_rule "-local"))
(declaration (property_name) @_rule (plain_value) @reference (#eq? @_rule "-extend"))
(parameter . (variable) @name) @parameter
(block) @block

(call_expression
  (function_name) @_rule
  (arguments . (plain_value) @of @reference . [(variable) @property (call_expression (function_name) @property)] @member)
  (#eq? @_rule "-in")) @literal
(call_expression (function_name) @callee @reference) @call
(variable) @reference
