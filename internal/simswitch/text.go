package simswitch

import (
	"encoding/hex"
	"slices"
	"strconv"
	"strings"
)

func (ch *channel) expand(text string) string { return ch.core.expand(text, ch.get) }

// expand replaces each ${variable} and ${command(arguments)}, from the left.
// It matches brackets before it expands what they hold, and never expands a result.
func (c *core) expand(text string, variable func(string) string) string {
	var out strings.Builder
	for {
		i := indexEither(text, '$', '\\')
		if i < 0 {
			return out.String() + text
		}
		out.WriteString(text[:i])
		switch pair := text[i:min(i+2, len(text))]; pair {
		case "${":
			var reference string
			reference, text = enclosed(text[i+2:], '{', '}')
			out.WriteString(c.dereference(reference, variable))
		case `\$`, `\\`:
			out.WriteByte(pair[1])
			text = text[i+2:]
		case `\'`:
			text = text[i+2:]
		default:
			out.WriteByte(pair[0])
			text = text[i+1:]
		}
	}
}

func (c *core) dereference(reference string, variable func(string) string) string {
	end := strings.IndexAny(reference, " (")
	if end < 0 {
		return variable(c.expand(reference, variable))
	}
	arguments := reference[end+1:]
	if reference[end] == '(' {
		arguments, _ = enclosed(arguments, '(', ')')
	}
	result, _ := c.call(reference[:end], c.expand(arguments, variable))
	return result
}

// indexEither is strings.IndexAny, which is slow on the long state that commands carry.
func indexEither(text string, a, b byte) int {
	first := strings.IndexByte(text, a)
	if first >= 0 {
		text = text[:first]
	}
	if earlier := strings.IndexByte(text, b); earlier >= 0 {
		return earlier
	}
	return first
}

// enclosed splits text, which follows an opening bracket, at the one that closes it.
func enclosed(text string, opening, closing byte) (inside, rest string) {
	depth := 1
	for i := range len(text) {
		switch text[i] {
		case opening:
			depth++
		case closing:
			if depth--; depth == 0 {
				return text[:i], text[i+1:]
			}
		}
	}
	return text, ""
}

// split separates arguments as the switch does: single quotes and backslashes
// protect a separator and are then removed. The last field takes the rest.
func split(text string, separator byte, limit int) (fields []string) {
	for text != "" {
		if separator == ' ' {
			text = strings.TrimLeft(text, " ")
		}
		end := len(text)
		if len(fields) < limit-1 {
			end = findSeparator(text, separator)
		}
		fields = append(fields, unquote(text[:end], separator))
		text = text[min(end+1, len(text)):]
	}
	return fields
}

func findSeparator(text string, separator byte) int {
	quoted := false
	for i := 0; i < len(text); i++ {
		switch {
		case text[i] == '\\':
			i++
		case text[i] == '\'' && (quoted || separator == ' ' || strings.Contains(text[i+1:], "'")):
			quoted = !quoted
		case text[i] == separator && !quoted:
			return i
		}
	}
	return len(text)
}

func unquote(field string, separator byte) string {
	field = strings.Trim(field, " ")
	if indexEither(field, '\\', '\'') < 0 {
		return field
	}
	escapes := map[byte]byte{'\'': '\'', '"': '"', '\\': '\\', 'n': '\n', 'r': '\r', 't': '\t', 's': ' '}
	if separator != ' ' {
		escapes[separator] = separator
	}
	var out strings.Builder
	quoted := false
	for i := 0; i < len(field); i++ {
		switch {
		case field[i] == '\\' && i+1 < len(field) && escapes[field[i+1]] != 0:
			i++
			out.WriteByte(escapes[field[i]])
		case field[i] == '\'' && (quoted || strings.Contains(field[i+1:], "'")):
			quoted = !quoted
		default:
			out.WriteByte(field[i])
		}
	}
	return out.String()
}

// percentDecode leaves alone a plus sign, and a percent sign with no digits.
func percentDecode(text string) string {
	var out []byte
	for i := 0; i < len(text); i++ {
		if text[i] == '%' && i+2 < len(text) {
			if decoded, err := hex.AppendDecode(out, []byte(text[i+1:i+3])); err == nil {
				out, i = decoded, i+2
				continue
			}
		}
		out = append(out, text[i])
	}
	return string(out)
}

// percentEncode writes a header's value. Like the switch it leaves %XX as it
// is, so whoever decodes the header decodes that too.
func percentEncode(out *strings.Builder, text string) {
	const digits = "0123456789ABCDEF"
	written := 0
	for i := range len(text) {
		if b := text[i]; reserved[b] && (b != '%' || i+2 >= len(text) || strings.Trim(text[i+1:i+3], digits) != "") {
			out.WriteString(text[written:i])
			out.Write([]byte{'%', digits[b>>4], digits[b&15]})
			written = i + 1
		}
	}
	out.WriteString(text[written:])
}

var reserved = func() (set [256]bool) {
	for b := range set {
		set[b] = b <= ' ' || b > '~' || strings.ContainsRune("\"#%&+:;<=>?@[\\]^`{|}", rune(b))
	}
	return set
}()

func isTrue(text string) bool {
	return slices.Contains([]string{"true", "yes", "on", "t", "enabled", "active", "allow"}, strings.ToLower(text)) || leadingInt(text) != 0
}

// leadingInt reads a number as C's atoi does.
func leadingInt(text string) int {
	rest := strings.TrimLeft(strings.TrimLeft(text, "+-"), "0123456789")
	n, _ := strconv.Atoi(text[:len(text)-len(rest)])
	return n
}

// at is empty beyond the end.
func at(list []string, i int) string {
	if i < len(list) {
		return list[i]
	}
	return ""
}
