// Package pgvalue maps Freshet's types and values to those of the Postgres protocol.
//
// Each type goes out under one OID. Several OIDs come in as one type, since drivers
// send smallints, numerics and varchars. Nothing that is read keeps the caller's bytes.
package pgvalue

import (
	"fmt"

	"github.com/freshet-sql/freshet/internal/data/column"
)

// OID identifies a type of PostgreSQL.
type OID = uint32

// The OIDs that PostgreSQL has fixed for its types.
const (
	oidBool        OID = 16
	oidBytea       OID = 17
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

// Type is a type of PostgreSQL.
type Type struct {
	OID, Array OID
	Size       int16 // or -1
	Holder     column.Type
	Name       string
	SQLName    string // where SQL has another name for it
}

// The first entry for a column type is the one that it goes out as.
var wireTypes = []Type{
	{oidBool, 1000, 1, column.Bool, "bool", "boolean"},
	{oidInt4, 1007, 4, column.Int, "int4", "integer"},
	{oidInt8, 1016, 8, column.Long, "int8", "bigint"},
	{oidFloat4, 1021, 4, column.Float, "float4", "real"},
	{oidFloat8, 1022, 8, column.Double, "float8", "double precision"},
	{oidTimestamptz, 1185, 8, column.Timestamp, "timestamptz", "timestamp with time zone"},
	{oidDate, 1182, 4, column.Date, "date", ""},
	{oidTime, 1183, 8, column.Time, "time", "time without time zone"},
	{oidText, 1009, variableSize, column.String, "text", ""},
	{oidJSONB, 3807, variableSize, column.Object, "jsonb", ""},
	{oidInterval, 1187, 16, column.Interval, "interval", ""},
	{oidBytea, 1001, variableSize, column.Bytes, "bytea", ""},

	{oidInt2, 1005, 2, column.Int, "int2", "smallint"},
	{oidOID, 1028, 4, column.Long, "oid", ""},
	{oidNumeric, 1231, variableSize, column.Double, "numeric", ""},
	{oidTimestamp, 1115, 8, column.Timestamp, "timestamp", "timestamp without time zone"},
	{oidVarchar, 1015, variableSize, column.String, "varchar", "character varying"},
	{oidBpchar, 1014, variableSize, column.String, "bpchar", "character"},
	{oidName, 1003, variableSize, column.String, "name", ""},
	{oidChar, 1002, variableSize, column.String, "char", `"char"`},
	{oidUUID, 2951, 16, column.String, "uuid", ""},
	{oidJSON, 199, variableSize, column.Object, "json", ""},
}

// Types lists the types that can be sent or received. The caller must not change the list.
func Types() []Type { return wireTypes }

// Describe returns the OID of a type, and the size of its values or -1. A bare null goes as text.
func Describe(t column.Type) (oid OID, size int16) { return Format{}.Describe(t) }

// Describe is the function Describe for values in this format.
func (f Format) Describe(t column.Type) (oid OID, size int16) {
	if t.IsArray() {
		return f.elementType(t).Array, variableSize
	}
	w := outgoing(t)
	return w.OID, w.Size
}

func (f Format) elementType(array column.Type) *Type {
	if f.OIDArrays && array.Elem() == column.Long {
		return incoming(oidOID)
	}
	return outgoing(array.Elem())
}

func outgoing(t column.Type) *Type {
	switch {
	case t.IsDecimal():
		return incoming(oidNumeric)
	case t == column.Char:
		return incoming(oidBpchar)
	}
	for i := range wireTypes {
		if wireTypes[i].Holder == t.InMicros() {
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
	case oid == w.Array:
		return column.ArrayOf(w.Holder), true
	default:
		return w.Holder, true
	}
}

// incoming returns the entry of a type or of its array type, or nil.
func incoming(oid OID) *Type {
	for i := range wireTypes {
		if wireTypes[i].OID == oid || wireTypes[i].Array == oid {
			return &wireTypes[i]
		}
	}
	return nil
}

// modifierHeader is what PostgreSQL adds to the typmod of a numeric.
const modifierHeader = 4

// Modifier returns the typmod of a type, in which drivers find the precision and scale of a numeric, or -1.
// A timestamp(9) has none, since theirs end at 6.
func Modifier(t column.Type) int32 {
	t = t.Elem()
	if !t.IsDecimal() {
		return -1
	}
	return int32(t.Precision()<<16|t.Scale()) + modifierHeader
}

// SpellModifier returns what follows the name of a type that has a typmod, as in "(10,2)".
func SpellModifier(name string, modifier int64) string {
	if name != "numeric" || modifier < modifierHeader {
		return ""
	}
	modifier -= modifierHeader
	return fmt.Sprintf("(%d,%d)", modifier>>16, modifier&0xffff)
}
