// Package pgvalue maps Freshet's types and values to those of the Postgres protocol.
//
// Each type goes out under one OID. Several OIDs come in as one type, since drivers
// send smallints, numerics and varchars. Nothing that is read keeps the caller's bytes.
package pgvalue

import "github.com/freshet-sql/freshet/internal/column"

// OID identifies a type of PostgreSQL.
type OID = uint32

// The OIDs that PostgreSQL has fixed for its types.
const (
	oidBool        OID = 16
	oidChar        OID = 18
	oidName        OID = 19
	oidInt8        OID = 20
	oidInt2        OID = 21
	oidInt4        OID = 23
	oidText        OID = 25
	oidOID         OID = 26
	oidJSON        OID = 114
	oidFloat4      OID = 700
	oidFloat8      OID = 701
	oidUnknown     OID = 705
	oidBpchar      OID = 1042
	oidVarchar     OID = 1043
	oidDate        OID = 1082
	oidTime        OID = 1083
	oidTimestamp   OID = 1114
	oidTimestamptz OID = 1184
	oidInterval    OID = 1186
	oidNumeric     OID = 1700
	oidUUID        OID = 2950
	oidJSONB       OID = 3802
)

const variableSize = -1

type wireType struct {
	oid, array OID
	size       int16
	holder     column.Type
}

// The first entry for a column type is the one that it goes out as.
var wireTypes = []wireType{
	{oidBool, 1000, 1, column.Bool},
	{oidInt4, 1007, 4, column.Int},
	{oidInt8, 1016, 8, column.Long},
	{oidFloat4, 1021, 4, column.Float},
	{oidFloat8, 1022, 8, column.Double},
	{oidTimestamptz, 1185, 8, column.Timestamp},
	{oidDate, 1182, 4, column.Date},
	{oidTime, 1183, 8, column.Time},
	{oidText, 1009, variableSize, column.String},
	{oidJSONB, 3807, variableSize, column.Object},
	{oidInterval, 1187, 16, column.Interval},

	{oidInt2, 1005, 2, column.Int},
	{oidOID, 1028, 4, column.Long},
	{oidNumeric, 1231, variableSize, column.Double},
	{oidTimestamp, 1115, 8, column.Timestamp},
	{oidVarchar, 1015, variableSize, column.String},
	{oidBpchar, 1014, variableSize, column.String},
	{oidName, 1003, variableSize, column.String},
	{oidChar, 1002, variableSize, column.String},
	{oidUUID, 2951, 16, column.String},
	{oidJSON, 199, variableSize, column.Object},
}

// Describe returns the OID of a type, and the size of its values or -1. A bare null goes as text.
func Describe(t column.Type) (oid OID, size int16) {
	if t.IsArray() {
		return outgoing(t.Elem()).array, variableSize
	}
	w := outgoing(t)
	return w.oid, w.size
}

func outgoing(t column.Type) *wireType {
	for i := range wireTypes {
		if wireTypes[i].holder == t {
			return &wireTypes[i]
		}
	}
	return outgoing(column.String)
}

// TypeOf returns the type that holds the values of an OID. It is Unknown where a
// client leaves the choice to the server.
func TypeOf(oid OID) (t column.Type, ok bool) {
	switch w := incoming(oid); {
	case w == nil:
		return column.Unknown, oid == 0 || oid == oidUnknown
	case oid == w.array:
		return column.ArrayOf(w.holder), true
	default:
		return w.holder, true
	}
}

// incoming returns the entry of a type or of its array type, or nil.
func incoming(oid OID) *wireType {
	for i := range wireTypes {
		if wireTypes[i].oid == oid || wireTypes[i].array == oid {
			return &wireTypes[i]
		}
	}
	return nil
}
