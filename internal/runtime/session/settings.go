package session

import (
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/freshet-sql/freshet/internal/data/calendar"
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/sql"
)

// postgresVersion is the version that psql and drivers choose their queries by.
const postgresVersion = "15.0"

const (
	maxSettings     = 1000
	maxSettingBytes = 8 << 10
)

// The settings that change what a session does.
const (
	statementTimeout = "statement_timeout"
	timeZone         = "timezone"
	defaultReadOnly  = "default_transaction_read_only"
)

// Setting is a name and its value.
type Setting struct{ Name, Value string }

type knownSetting struct {
	Setting
	fixed    bool // set leaves it as it is
	reported bool // a client is told of every change
	// normalize checks a value and returns its usual spelling. It may be nil.
	normalize func(string) (string, bool)
}

var knownSettings = []knownSetting{
	{Setting: Setting{"application_name", ""}, reported: true},
	{Setting: Setting{"block_size", "8192"}, fixed: true},
	{Setting: Setting{"client_encoding", "UTF8"}, fixed: true, reported: true},
	{Setting: Setting{"client_min_messages", "notice"}},
	{Setting: Setting{"DateStyle", "ISO, MDY"}, fixed: true, reported: true},
	{Setting: Setting{"default_transaction_isolation", "read committed"}},
	{Setting: Setting{defaultReadOnly, "off"}, reported: true, normalize: normalizeSwitch},
	{Setting: Setting{"extra_float_digits", "1"}},
	{Setting: Setting{"in_hot_standby", "off"}, fixed: true, reported: true},
	{Setting: Setting{"integer_datetimes", "on"}, fixed: true, reported: true},
	{Setting: Setting{"IntervalStyle", "postgres"}, fixed: true, reported: true},
	{Setting: Setting{"is_superuser", "off"}, fixed: true, reported: true},
	{Setting: Setting{"max_identifier_length", "63"}, fixed: true},
	{Setting: Setting{"max_index_keys", "32"}, fixed: true},
	{Setting: Setting{"search_path", `"$user", public`}},
	{Setting: Setting{"server_encoding", "UTF8"}, fixed: true, reported: true},
	{Setting: Setting{"server_version", postgresVersion}, fixed: true, reported: true},
	{Setting: Setting{"server_version_num", "150000"}, fixed: true},
	{Setting: Setting{"session_authorization", ""}, fixed: true, reported: true},
	{Setting: Setting{"standard_conforming_strings", "on"}, fixed: true, reported: true},
	{Setting: Setting{statementTimeout, "0"}, normalize: normalizeTimeout},
	{Setting: Setting{"TimeZone", "UTC"}, reported: true, normalize: normalizeZone},
	{Setting: Setting{"transaction_isolation", "read committed"}, fixed: true},
	{Setting: Setting{"transaction_read_only", "off"}, fixed: true},
}

// lookUpSetting returns what is known of a setting, or else an entry with only the name.
func lookUpSetting(name string) (knownSetting, bool) {
	for _, known := range knownSettings {
		if strings.EqualFold(known.Name, name) {
			return known, true
		}
	}
	return knownSetting{Setting: Setting{Name: name}}, false
}

func normalizeSwitch(value string) (string, bool) {
	v, err := column.Parse(column.Bool, value)
	if v.True() {
		return "on", err == nil
	}
	return "off", err == nil
}

// parseTimeout reads a number of milliseconds, or a number with a unit.
func parseTimeout(value string) (time.Duration, bool) {
	length, err := calendar.ParseDuration(value)
	return time.Duration(length) * time.Microsecond, err == nil && length >= 0 && length <= math.MaxInt32*calendar.Millisecond
}

func normalizeTimeout(value string) (string, bool) {
	timeout, ok := parseTimeout(value)
	switch {
	case timeout == 0:
		return "0", ok
	case timeout%time.Minute == 0:
		return strconv.Itoa(int(timeout/time.Minute)) + "min", ok
	case timeout%time.Second == 0:
		return strconv.Itoa(int(timeout/time.Second)) + "s", ok
	}
	return strconv.FormatInt(max(timeout.Milliseconds(), 1), 10) + "ms", ok
}

func normalizeZone(value string) (string, bool) {
	zone, err := calendar.ParseZone(value)
	return zone.String(), err == nil
}

// settings has a session's values, by their names in lower case.
type settings struct {
	initial, values map[string]string
	local           map[string]string // what set local has put over values
	told            map[string]string // what the client has last heard
	changed         bool              // since then

	// These always follow from the values in force.
	timeout time.Duration
	zone    calendar.Zone
}

func newSettings(options Options) settings {
	initial := map[string]string{}
	for _, known := range knownSettings {
		initial[sql.Fold(known.Name)] = known.Value
	}
	initial["session_authorization"] = options.User
	for name, value := range options.Settings {
		known, ok := lookUpSetting(name)
		if ok && known.normalize != nil {
			value, ok = known.normalize(value)
		}
		if ok && !known.fixed {
			initial[sql.Fold(name)] = value
		}
	}
	s := settings{initial: initial, local: map[string]string{}, told: map[string]string{}}
	s.resetAll()
	return s
}

func (s *settings) get(name string) (string, bool) {
	if value, ok := s.local[name]; ok {
		return value, true
	}
	value, ok := s.values[name]
	return value, ok
}

func (s *settings) isOn(name string) bool {
	value, _ := s.get(name)
	return value == "on"
}

func (s *settings) put(name, value string, local bool) {
	if local {
		s.local[name] = value
	} else {
		s.values[name] = value
		delete(s.local, name)
	}
	s.apply()
}

func (s *settings) resetAll() {
	s.values = maps.Clone(s.initial)
	clear(s.local)
	s.apply()
}

func (s *settings) endTransaction() {
	if len(s.local) > 0 {
		clear(s.local)
		s.apply()
	}
}

// apply works out what the values mean. They were checked when they were set.
func (s *settings) apply() {
	timeout, _ := s.get(statementTimeout)
	s.timeout, _ = parseTimeout(timeout)
	zone, _ := s.get(timeZone)
	s.zone, _ = calendar.ParseZone(zone)
	s.changed = true
}

// Zone returns the time zone that the client has set.
func (s *Session) Zone() calendar.Zone { return s.settings.zone }

// ChangedSettings returns the settings that a client follows, as far as they are new since the last call.
func (s *Session) ChangedSettings() []Setting {
	if !s.settings.changed {
		return nil
	}
	s.settings.changed = false
	var changed []Setting
	for _, known := range knownSettings {
		value, _ := s.settings.get(sql.Fold(known.Name))
		if told, ok := s.settings.told[known.Name]; known.reported && (!ok || told != value) {
			s.settings.told[known.Name] = value
			changed = append(changed, Setting{known.Name, value})
		}
	}
	return changed
}

// allSettings lists every setting in order of name.
func (s *Session) allSettings() []Setting {
	var list []Setting
	for _, name := range slices.Sorted(maps.Keys(s.settings.values)) {
		setting, _ := s.setting(sql.Name{Text: name})
		list = append(list, setting)
	}
	return list
}

func (s *Session) setting(name sql.Name) (Setting, error) {
	known, _ := lookUpSetting(name.Text)
	value, ok := s.settings.get(sql.Fold(name.Text))
	if !ok {
		return Setting{}, sql.Errorf(name.Pos, sql.UndefinedObject, "unrecognized configuration parameter %q", name.Text).
			Suggest(name.Text, slices.Concat(slices.Collect(maps.Keys(s.settings.values)), slices.Collect(maps.Keys(listings))))
	}
	if known.Name == "transaction_read_only" && s.isReadOnly() {
		value = "on"
	}
	return Setting{known.Name, value}, nil
}

func (s *Session) set(statement *sql.Set) (*Result, error) {
	result := done("set")
	if statement.Reset {
		result = done("reset")
	}
	switch name := statement.Name.Text; {
	case name == "all" && statement.Default:
		s.settings.resetAll()
	case name == "transaction":
		s.setTransactionModes(statement)
	case statement.Default && len(s.settings.values)+len(s.settings.local) < maxSettings:
		s.settings.put(name, s.settings.initial[name], statement.Local)
	default:
		return result, s.setValue(statement)
	}
	return result, nil
}

// setTransactionModes heeds read only and read write. Every isolation level is the same here.
func (s *Session) setTransactionModes(statement *sql.Set) {
	modes := sql.Fold(statement.Value)
	readOnly := strings.Contains(modes, "read only")
	switch {
	case !readOnly && !strings.Contains(modes, "read write"):
	case statement.Modes == sql.SessionModes:
		value, _ := normalizeSwitch(strconv.FormatBool(readOnly))
		s.settings.put(defaultReadOnly, value, false)
	case s.transaction != nil:
		s.transaction.readOnly = readOnly
	}
}

func (s *Session) setValue(statement *sql.Set) error {
	name, value := statement.Name, statement.Value
	known, isKnown := lookUpSetting(name.Text)
	switch {
	case len(name.Text)+len(value) > maxSettingBytes || !isKnown && len(s.settings.values)+len(s.settings.local) >= maxSettings:
		return sql.Errorf(name.Pos, sql.ProgramLimitExceeded,
			"a connection can have %d settings of %d bytes each", maxSettings, maxSettingBytes)
	case known.fixed:
		current, _ := s.settings.get(name.Text)
		// UTF-8 is UTF8, and ISO is "ISO, MDY".
		if isSame := strings.HasPrefix(sql.Fold(current), strings.ReplaceAll(sql.Fold(value), "-", "")); !isSame {
			s.notify(sql.Errorf(name.Pos, "", "%s stays %s", known.Name, current))
		}
		return nil
	case known.normalize != nil:
		var ok bool
		value, ok = known.normalize(value)
		if !ok {
			return sql.Errorf(name.Pos, sql.InvalidParameterValue, "invalid value for parameter %q: %q", known.Name, statement.Value)
		}
	case !isKnown:
		// Tools set much that means nothing here, so only a likely typo gets a notice.
		typo := sql.Errorf(name.Pos, "", "%s has no effect", name.Text).Suggest(name.Text, []string{statementTimeout, timeZone})
		if typo.Hint != "" {
			s.notify(typo)
		}
	}
	if name.Text == timeZone && value != "UTC" {
		s.notify(errorf("", "the zone changes only how timestamps are shown: functions, and text without an offset, still use UTC").
			WithHint("for local days write date_trunc('day', ts, '%s')", value))
	}
	s.settings.put(strings.Clone(name.Text), strings.Clone(value), statement.Local)
	return nil
}
