package calendar

import "strings"

// abbreviations has the offsets of the common abbreviations of zones, in minutes. They are PostgreSQL's, so CST
// is that of America and BST that of Britain. IST is left out: it is Israel's there, and India's to most who write it.
var abbreviations = map[string]int64{
	"HST": -600, "AKST": -540, "AKDT": -480, "PST": -480, "PDT": -420, "MST": -420, "MDT": -360, "CST": -360, "CDT": -300,
	"EST": -300, "EDT": -240, "AST": -240, "ADT": -180, "NST": -210, "NDT": -150, "BRT": -180,
	"WET": 0, "BST": 60, "CET": 60, "CEST": 120, "MET": 60, "MEST": 120, "MEZ": 60, "MESZ": 120, "EET": 120, "EEST": 180, "MSK": 180,
	"WAT": 60, "SAST": 120, "EAT": 180, "PKT": 300, "ICT": 420, "HKT": 480, "SGT": 480, "JST": 540, "KST": 540,
	"AWST": 480, "ACST": 570, "ACDT": 630, "AEST": 600, "AEDT": 660, "NZST": 720, "NZDT": 780,
}

// commonOffset returns the offset that an abbreviation has where no zone is known.
func commonOffset(abbreviation string) (int64, bool) {
	minutes, known := abbreviations[strings.ToUpper(abbreviation)]
	return minutes * Minute, known
}
