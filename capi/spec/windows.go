package spec

var windowSections []Section
