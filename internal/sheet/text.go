package sheet

import (
	"fmt"
	"io"
	"os"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// UndecodedAdvice follows the name of a value for which [Undecoded] holds.
const UndecodedAdvice = "is not readable text; save the file as UTF-8, or give its encoding, as in --encoding windows-1252"

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// ReadFile refuses a file of more than maxSize bytes, without reading it all.
func ReadFile(path string, maxSize int) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = f.Close() }() // Nothing was written.
	raw, err := io.ReadAll(io.LimitReader(f, int64(maxSize)+1))
	if len(raw) > maxSize {
		return nil, fmt.Errorf("%s is larger than %d MB", path, maxSize>>20)
	}
	return raw, err
}

// Decode reads bytes in a named encoding, or in UTF-8. A byte order mark overrides either.
func Decode(raw []byte, name string) (string, error) {
	charset := unicode.UTF8
	if name != "" {
		var err error
		if charset, err = htmlindex.Get(name); err != nil {
			return "", fmt.Errorf("%q is not an encoding, such as windows-1252, gbk or shift_jis", name)
		}
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(charset.NewDecoder()), raw)
	return lineEnds.Replace(string(text)), err
}

// Undecoded reports whether a value had bytes of another encoding. Only values that
// are used are asked, since such bytes do no harm in a comment or a column of remarks.
func Undecoded(value string) bool { return strings.ContainsRune(value, utf8.RuneError) }
