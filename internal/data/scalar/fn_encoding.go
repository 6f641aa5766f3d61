package scalar

import (
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/base64"
	"encoding/hex"
	"hash/crc32"
	"net/netip"
	"net/url"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/cespare/xxhash/v2"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/sql"
)

func encodingFunctions() []*function {
	digest := func(sum func([]byte) []byte) []*overload {
		return []*overload{
			fn1(func(s string) string { return hex.EncodeToString(sum([]byte(s))) }),
			fn1(func(data bytea) bytea { return bytea(sum([]byte(data))) }),
		}
	}
	inBase := func(base int) []*overload {
		return []*overload{
			fn1(func(n int32) string { return strconv.FormatUint(uint64(uint32(n)), base) }),
			fn1(func(n int64) string { return strconv.FormatUint(uint64(n), base) }),
		}
	}
	return []*function{
		def("hash(a, ...)", "A long that is the same for equal values, on every machine and in every version (XXH64 of their JSON).",
			"hash(1, 'a') = hash(1.0, 'a')", "t",
			general(column.Long, of(anyType, anyType), hashValues).repeated().with(seesNulls)),
		def("xxhash64(s)", "The XXH64 hash, as a long.",
			"to_hex(xxhash64(''))", "ef46db3751d8e999", fn1(xxhash64[string]), fn1(xxhash64[bytea])),
		def("crc32(s)", "The CRC-32 checksum of IEEE 802.3.",
			"crc32('123456789')", "3421780262", fn1(checksum[string]), fn1(checksum[bytea])),
		def("md5(s)", "The MD5 digest, in hexadecimal.",
			"md5('abc')", "900150983cd24fb0d6963f7d28e17f72", fn1(md5InHex[string]), fn1(md5InHex[bytea])),
		def("sha1(s)", "The SHA-1 digest: of a text in hexadecimal, of a bytea as a bytea.",
			"left(sha1('abc'), 8)", "a9993e36", digest(func(b []byte) []byte { return new(sha1.Sum(b))[:] })...),
		def("sha256(s)", "The SHA-256 digest: of a text in hexadecimal, of a bytea as a bytea.",
			"left(sha256('abc'), 8)", "ba7816bf", digest(func(b []byte) []byte { return new(sha256.Sum256(b))[:] })...),
		def("sha512(s)", "The SHA-512 digest: of a text in hexadecimal, of a bytea as a bytea.",
			"left(sha512('abc'), 8)", "ddaf35a1", digest(func(b []byte) []byte { return new(sha512.Sum512(b))[:] })...),
		def("to_hex(x)", "A whole number, or the bytes of a text, in hexadecimal.", "to_hex(255)", "ff",
			append(inBase(16), try1(func(s string) (string, error) { return withinLimit(hex.EncodeToString([]byte(s))) }))...).also("hex"),
		def("to_oct(n)", "A whole number in octal.", "to_oct(8)", "10", inBase(8)...).also("oct"),
		def("to_bin(n)", "A whole number in binary.", "to_bin(5)", "101", inBase(2)...).also("bin"),
		def("from_base(s, base)", "The whole number that s spells in a base from 2 to 36.", "from_base('ff', 16)", "255", try2(fromBase)),
		def("conv(s, from, to)", "A whole number's digits in another base.", "conv('7f', 16, 10)", "127",
			try3(func(s string, from, to int64) (string, error) {
				if _, err := fromBase("0", to); err != nil {
					return "", err
				}
				n, err := fromBase(s, from)
				return strconv.FormatInt(n, int(to)), err
			})),
		def("unhex(s)", "The text whose bytes s gives in hexadecimal.", "unhex('6869')", "hi", decoder("hexadecimal", hex.DecodeString)),
		def("to_base64(s)", "A text in Base64.", "to_base64('hi')", "aGk=", try1(func(s string) (string, error) {
			return withinLimit(base64.StdEncoding.EncodeToString([]byte(s)))
		})),
		def("from_base64(s)", "The text that s gives in Base64.",
			"from_base64('aGk=')", "hi", decoder("Base64", base64.StdEncoding.DecodeString)),
		def("url_encode(s)", "A text escaped for a URL's query.",
			"url_encode('a b&c')", "a+b%26c", try1(func(s string) (string, error) { return withinLimit(url.QueryEscape(s)) })),
		def("url_decode(s)", "The reverse of url_encode.", "url_decode('a+b%26c')", "a b&c",
			decoder("URL-encoded", func(s string) ([]byte, error) {
				text, err := url.QueryUnescape(s)
				return []byte(text), err
			})),
		def("url_host(url)", "The host of a URL, without the port.",
			"url_host('https://example.com:8443/a')", "example.com", fn1((*url.URL).Hostname)),
		def("url_path(url)", "The path of a URL.", "url_path('https://example.com/a/b?c=1')", "/a/b", fn1((*url.URL).EscapedPath)),
		def("url_parameter(url, name)", "The first value of a parameter in a URL's query, or null.",
			"url_parameter('/search?q=50%25', 'q')", "50%", try2(urlParameter)),
		def("ip_in_range(address, range)", "Whether an IPv4 or IPv6 address lies in a CIDR range.",
			"ip_in_range('192.0.2.7', '192.0.2.0/24')", "t", try2(func(text string, prefix netip.Prefix) (bool, error) {
				address, err := netip.ParseAddr(text)
				if err != nil {
					return false, unfit(sql.InvalidTextRepresentation, "%.80q is not an IP address", text)
				}
				return prefix.Contains(address.Unmap()), nil
			})),
	}
}

func xxhash64[T string | bytea](data T) int64 { return int64(xxhash.Sum64String(string(data))) }
func checksum[T string | bytea](data T) int64 { return int64(crc32.ChecksumIEEE([]byte(data))) }
func md5InHex[T string | bytea](data T) string {
	return hex.EncodeToString(new(md5.Sum([]byte(data)))[:])
}

func hashValues(s *site, args []column.Value) (column.Value, error) {
	var digest xxhash.Digest
	digest.Reset()
	for _, arg := range args {
		s.buf = append(arg.AppendJSON(s.buf[:0]), ',')
		_, _ = digest.Write(s.buf) // never fails
	}
	return column.LongValue(int64(digest.Sum64())), nil
}

func fromBase(s string, base int64) (int64, error) {
	if base < 2 || base > 36 {
		return 0, problem(sql.InvalidParameterValue, "a base is from 2 to 36, not %d", base)
	}
	n, err := strconv.ParseInt(s, int(base), 64)
	if err != nil {
		return 0, unfit(sql.InvalidTextRepresentation, "%.80q is not a long in base %d", s, base)
	}
	return n, nil
}

func isText(s string) bool { return utf8.ValidString(s) && !strings.Contains(s, "\x00") }

func decoder(encoding string, decode func(string) ([]byte, error)) *overload {
	return try1(func(s string) (string, error) {
		decoded, err := decode(s)
		if err != nil || !isText(string(decoded)) {
			return "", unfit(sql.InvalidTextRepresentation, "%.80q is not %s text", s, encoding)
		}
		return string(decoded), nil
	})
}

func parseURL(text string) (*url.URL, error) {
	parsed, err := url.Parse(text)
	if err != nil || !isText(parsed.Host) {
		return nil, unfit(sql.InvalidTextRepresentation, "%.80q is not a URL", text)
	}
	return parsed, nil
}

func urlParameter(u *url.URL, name string) (string, error) {
	values := u.Query()[name]
	if len(values) == 0 || !isText(values[0]) {
		return "", errNull
	}
	return values[0], nil
}
