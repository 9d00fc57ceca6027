package config

import (
	"cmp"
	"errors"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"holdfast/routing"
)

// Each check in this file returns why a text is wrong, or "".

const maxSoundLength = 1024

var (
	numberShape   = regexp.MustCompile(`^[!-~]{1,128}$`)
	transferShape = regexp.MustCompile(`^[\w+*#][\w+*#.@-]{0,127}( [\w.-]{1,128}){0,2}$`)
	callerIDShape = regexp.MustCompile(`^(\+?\d{1,32})?$`)
	recordShape   = regexp.MustCompile(`^[\pL\pN_./][\pL\pN_./@+-]*$`)
	recordType    = regexp.MustCompile(`\.(wav|mp3|ogg|oga|opus|flac|aiff|au|gsm)$`)
	placeholder   = regexp.MustCompile(`\{\w*\}`)
)

var checkName = causeOf(routing.CheckName)

func causeOf(check func(string) error) func(string) string {
	return func(text string) string {
		if err := check(text); err != nil {
			return err.Error()
		}
		return ""
	}
}

func checkSound(name string) string {
	switch {
	case len(name) > maxSoundLength:
		return "it is longer than " + strconv.Itoa(maxSoundLength) + " bytes"
	case !utf8.ValidString(name) || strings.ContainsFunc(name, unicode.IsControl):
		return "it holds a control character; write a path with backslashes in single quotes"
	case strings.Contains(name, "${"):
		return "sounds are played literally, so write out the value of ${...}"
	case strings.TrimSpace(name) != name:
		return "it starts or ends with a space"
	}
	for _, scheme := range soundScheme.FindAllStringSubmatch(name, -1) {
		if !slices.Contains(soundSchemes, scheme[1]) {
			return "it must be a file, or start with one of " + strings.Join(soundSchemes, "://, ") + "://"
		}
	}
	return ""
}

// CheckSound says why a text is not something that the switch may be asked to play.
func CheckSound(name string) error {
	if cause := checkSound(name); cause != "" {
		return errors.New(cause)
	}
	return nil
}

// Other schemes, such as shell_stream, run programs on the switch.
var (
	soundScheme  = regexp.MustCompile(`(\w*)://`)
	soundSchemes = []string{"local_stream", "tone_stream", "silence_stream", "file_string", "http", "https", "http_cache", "shout"}
)

func checkNumber(number string) string {
	if !numberShape.MatchString(number) {
		return "write it as the switch receives it, in 1 to 128 ASCII characters with no spaces"
	}
	return ""
}

func checkTransfer(target string) string {
	if target != "" && !transferShape.MatchString(target) || strings.Contains(strings.ToLower(target), " inline") {
		return `write EXTENSION [DIALPLAN [CONTEXT]], such as "9000 XML default", in letters, digits and _ . - (and + * # @ in the extension)`
	}
	if strings.HasPrefix(target, "holdfast") {
		return "the extensions that begin with holdfast are Holdfast's own; name a queue instead"
	}
	return ""
}

// CheckExtension says why a text is not somewhere that a caller can be transferred to.
func CheckExtension(target string) error {
	if cause := filled(checkTransfer)(target); cause != "" {
		return errors.New(cause)
	}
	return nil
}

// filled is a check that also refuses an empty text.
func filled(check func(string) string) func(string) string {
	return func(text string) string {
		if text == "" {
			return "it is empty"
		}
		return check(text)
	}
}

func checkPlaceholders(text string, known ...string) string {
	for _, found := range placeholder.FindAllString(text, -1) {
		if !slices.Contains(known, found) {
			return "it may hold no placeholder but " + strings.Join(known, ", ")
		}
	}
	return ""
}

func checkAnnouncement(sound string) string {
	return cmp.Or(filled(checkSound)(sound), checkPlaceholders(sound, "{position}", "{minutes}"))
}

func checkRecord(path string) string {
	switch plain := placeholder.ReplaceAllString(path, "x"); {
	case path == "":
		return ""
	case len(path) > maxSoundLength:
		return "it is longer than " + strconv.Itoa(maxSoundLength) + " bytes"
	case !recordShape.MatchString(plain) || strings.Contains(plain, ".."):
		return `it must be a file's path in letters, digits and _ . / @ + -, with no "..", spaces or scheme`
	case !recordType.MatchString(path):
		return "it must end in .wav, .mp3, .ogg, .oga, .opus, .flac, .aiff, .au or .gsm"
	case !strings.Contains(path, "{uuid}") && !strings.Contains(path, "{leg}"):
		return "it must hold {uuid} or {leg}, or one recording would replace another"
	}
	return checkPlaceholders(path, "{queue}", "{agent}", "{caller}", "{dialled}", "{uuid}", "{leg}", "{date}", "{time}")
}

// checkLookup lets a caller's number into the path or the query, and never into the host.
func checkLookup(address string) string {
	address, fragment, _ := strings.Cut(address, "#")
	switch u, err := url.Parse(address); {
	case len(address) > maxSoundLength:
		return "it is longer than " + strconv.Itoa(maxSoundLength) + " bytes"
	case err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" || fragment != "" || strings.Contains(address, " "):
		return "it must be an http or https URL, such as https://crm.example/class?n={number}"
	case u.User != nil:
		return "it must not hold a user name or a password"
	case !strings.Contains(address, "{number}"):
		return "it must hold {number}, where the caller's number goes"
	}
	return checkPlaceholders(address, "{number}", "{dialled}")
}

func checkPattern(pattern string) string {
	if len(pattern) > maxSoundLength {
		return "it is longer than " + strconv.Itoa(maxSoundLength) + " bytes"
	}
	// It must stand alone, and also inside the group that makes it match a whole number.
	for _, whole := range []string{pattern, "^(?:" + pattern + ")$"} {
		if _, err := regexp.Compile(whole); err != nil {
			return "it must be a regular expression, such as '\\+44\\d+' in single quotes: " + err.Error()
		}
	}
	return ""
}

func checkDial(dial string) string {
	if !strings.Contains(dial, "{number}") {
		return "it must hold {number}, where the customer's number goes"
	}
	return causeOf(routing.CheckEndpoint)(strings.ReplaceAll(dial, "{number}", "+15550100"))
}

func checkCallerID(number string) string {
	if !callerIDShape.MatchString(number) {
		return "it must be up to 32 digits, with or without a +"
	}
	return ""
}
