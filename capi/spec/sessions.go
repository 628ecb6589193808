package spec

var sessionSections []Section
