package scalar

import (
	"math"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/sql"
)

// earthRadius is the mean one, in metres.
const earthRadius = 6_371_008.8

func sensorFunctions() []*function {
	return []*function{
		def("geo_distance(lat1, lon1, lat2, lon2)", "The metres between two places along a great circle.",
			"round(geo_distance(0, 0, 0, 1))", "111195", ofPlaces(greatCircle)).also("haversine"),
		def("geo_bearing(lat1, lon1, lat2, lon2)", "The direction in which to set out, in degrees clockwise from north.",
			"geo_bearing(0, 0, 0, 1)", "90", ofPlaces(bearing)),
		def("geo_in_polygon(lat, lon, lats, lons)", "Whether a place lies in the polygon with these corners, on a flat map.",
			"geo_in_polygon(1, 1, array[0, 0, 3], array[0, 3, 0])", "t", try4(inPolygon)),
		def("geohash(lat, lon, length)", "The name, of 1 to 12 characters, of the grid cell that holds a place.",
			"geohash(57.64911, 10.40744, 7)", "u4pruyd", try3(geohash)),
		def("angle_diff(from, to)", "The shortest turn between two headings, from -180 to 180 degrees.",
			"angle_diff(350, 10)", "20", real2(func(from, to float64) float64 { return math.Remainder(to-from, 360) })),
		def("counter_delta(previous, current [, modulus])",
			"How far a counter rose. If it fell, it restarted from 0 or wrapped at the modulus.", "counter_delta(65530, 4, 65536)", "10",
			fn2(counterDelta[int64]), fn2(counterDelta[float64]), try3(func(previous, current, modulus int64) (int64, error) {
				return floorMod(current-previous, modulus)
			})),
		def("to_signed(n, bits)", "The lowest bits of n, read as a two's complement number.", "to_signed(65535, 16)", "-1",
			fn2(func(n, width int64) int64 {
				unused := uint64(64 - min(width, 64))
				return n << unused >> unused
			}).cheap()),
		def("float_from_bits(n)", "The float whose IEEE 754 form is the lowest 32 bits of n.",
			"float_from_bits(1069547520)", "1.5", fn1(func(n int64) float32 { return math.Float32frombits(uint32(n)) }).cheap()),
		def("to_fahrenheit(celsius)", "A temperature in degrees Fahrenheit.",
			"to_fahrenheit(100)", "212", real1(func(c float64) float64 { return c*9/5 + 32 })),
		def("to_celsius(fahrenheit)", "A temperature in degrees Celsius.",
			"to_celsius(212)", "100", real1(func(f float64) float64 { return (f - 32) * 5 / 9 })),
		def("dew_point(celsius, humidity)", "The dew point at a relative humidity in percent, by the Magnus formula.",
			"round(dew_point(20, 50), 1)", "9.3", real2(func(c, humidity float64) float64 {
				const slope, offset = 17.62, 243.12
				g := math.Log(humidity/100) + slope*c/(offset+c)
				return offset * g / (slope - g)
			})),
		def("to_decibels(ratio)", "A ratio of powers in decibels.",
			"to_decibels(100)", "20", real1(func(ratio float64) float64 { return 10 * log10(ratio) })),
		def("from_decibels(db)", "The ratio of powers of so many decibels.",
			"from_decibels(20)", "100", real1(func(db float64) float64 { return math.Pow(10, db/10) })),
	}
}

func counterDelta[T number](previous, current T) T {
	if current < previous {
		return current
	}
	return current - previous
}

// ofPlaces gives f two latitudes and the difference of the longitudes, in radians.
func ofPlaces(f func(from, to, east float64) float64) *overload {
	return try4(func(lat1, lon1, lat2, lon2 float64) (float64, error) {
		if math.Abs(lat1) > 90 || math.Abs(lat2) > 90 {
			return math.NaN(), errDomain
		}
		return f(lat1*degree, lat2*degree, (lon2-lon1)*degree), nil
	})
}

func greatCircle(from, to, east float64) float64 {
	north, across := math.Sin((to-from)/2), math.Sin(east/2)
	return 2 * earthRadius * math.Asin(min(math.Sqrt(north*north+math.Cos(from)*math.Cos(to)*across*across), 1))
}

func bearing(from, to, east float64) float64 {
	angle := math.Atan2(math.Sin(east)*math.Cos(to), math.Cos(from)*math.Sin(to)-math.Sin(from)*math.Cos(to)*math.Cos(east))
	return math.Mod(angle/degree+360, 360)
}

// inPolygon counts the edges that a ray to the east crosses.
func inPolygon(lat, lon float64, lats, lons vector) (inside bool, _ error) {
	if err := paired(lats, lons); err != nil {
		return false, err
	}
	ys, xs := lats.cells, lons.cells
	for i := range ys {
		j := (i + 1) % len(ys)
		spansLatitude := (ys[i] > lat) != (ys[j] > lat)
		if spansLatitude && lon < lerp(xs[i], xs[j], (lat-ys[i])/(ys[j]-ys[i])) {
			inside = !inside
		}
	}
	return inside, nil
}

func geohash(lat, lon float64, length int64) (string, error) {
	if !(math.Abs(lat) <= 90 && math.Abs(lon) <= 180) || length < 1 || length > 12 {
		return "", unfit(sql.InvalidParameterValue, "geohash takes a latitude, a longitude and a length from 1 to 12")
	}
	// Each bit halves the cell, by longitude and by latitude in turns. Five bits make a character.
	name := make([]byte, length)
	within := [2]float64{lon/360 + 0.5, lat/180 + 0.5} // the place in the cell, from 0 to 1
	for bit := range 5 * length {
		axis := bit % 2
		upper := column.BoolWord(within[axis] >= 0.5)
		within[axis] = 2*within[axis] - float64(upper)
		name[bit/5] = name[bit/5]<<1 | byte(upper)
	}
	for i, digit := range name {
		name[i] = "0123456789bcdefghjkmnpqrstuvwxyz"[digit]
	}
	return string(name), nil
}
