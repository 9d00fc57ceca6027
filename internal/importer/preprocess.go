package importer

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"holdfast/internal/sheet"
)

// maxSize bounds one file, and all that a set of XML files includes and expands to.
const maxSize = 32 << 20

const (
	maxIncludeDepth = 16
	maxIncludes     = 10_000
	maxGlobalSize   = 4096
)

var (
	globalReference = regexp.MustCompile(`\$\$\{([^{}]*)\}`)
	// The switch obeys a directive even inside a comment.
	directive          = regexp.MustCompile(`(?i)<X-PRE-PROCESS\s(?:"[^"]*"|[^">])*>|<!--#(?:set|include|exec)\S* .*?-->`)
	directiveAttribute = regexp.MustCompile(`(?i)\b(cmd|data)\s*=\s*(?:"([^"]*)"|'([^']*)')`)
	commentDirective   = regexp.MustCompile(`^<!--#(\S+) +"?(.*?)"? *-->$`)
	wrapping           = regexp.MustCompile(`</?include>|<\?.*?\?>|(?i:</X-PRE-PROCESS>)`)
)

// A preprocessor does what the switch does to XML before parsing it, but runs no commands.
type preprocessor struct {
	CallcenterOptions
	notes notes
	// globals holds what the files have set. A reference to any other stays in the text.
	globals        map[string]string
	size, includes int
}

// A document is XML with its includes written out.
type document struct {
	text strings.Builder
	// origins holds where each line came from.
	origins []place
}

func (p *preprocessor) global(name string) (string, bool) {
	if value, given := p.Vars[name]; given {
		return value, true
	}
	value, set := p.globals[name]
	return value, set
}

func (p *preprocessor) expand(text string) string {
	return globalReference.ReplaceAllStringFunc(text, func(reference string) string {
		value, known := p.global(reference[3 : len(reference)-1])
		if p.size += len(value); !known || p.size > maxSize {
			return reference
		}
		return value
	})
}

func (p *preprocessor) process(doc *document, path, text string, depth int) error {
	at := place{file: path}
	for line := range strings.Lines(text) {
		at.line++
		p.size += len(line)
		for _, found := range directive.FindAllString(line, -1) {
			if err := p.obey(doc, at, found, depth); err != nil {
				return err
			}
		}
		line = p.expand(wrapping.ReplaceAllString(directive.ReplaceAllString(line, ""), ""))
		if p.size > maxSize {
			return fmt.Errorf("%s: with their includes and variables, the files are larger than %d MB", at, maxSize>>20)
		}
		doc.text.WriteString(strings.ReplaceAll(line, "\n", "") + "\n")
		doc.origins = append(doc.origins, at)
	}
	return nil
}

func parseDirective(text string) (command, data string) {
	if parts := commentDirective.FindStringSubmatch(text); parts != nil {
		return parts[1], parts[2]
	}
	for _, attribute := range directiveAttribute.FindAllStringSubmatch(text, -1) {
		if value := attribute[2] + attribute[3]; strings.EqualFold(attribute[1], "cmd") {
			command = strings.ToLower(value)
		} else {
			data = value
		}
	}
	return command, data
}

func (p *preprocessor) obey(doc *document, at place, text string, depth int) error {
	command, data := parseDirective(text)
	data = p.expand(data)
	name, value, _ := strings.Cut(data, "=")
	name = strings.TrimSpace(name)
	switch command {
	case "include":
		return p.include(doc, at, data, depth+1)
	case "set":
		if p.globals[name] = strings.TrimLeft(value, " "); len(value) > maxGlobalSize || globalReference.MatchString(value) {
			delete(p.globals, name)
		}
	case "exec-set", "env-set", "stun-set": // Only the switch knows the value, and each use of it is noted.
		delete(p.globals, name)
	default:
		p.notes.add(at, "the directive %.40q is not run; save what it prints, and import that file too", command)
	}
	return nil
}

func (p *preprocessor) include(doc *document, at place, pattern string, depth int) error {
	if depth > maxIncludeDepth {
		return fmt.Errorf("%s: includes nest more than %d deep; does a file include itself?", at, maxIncludeDepth)
	}
	full := pattern
	if !filepath.IsAbs(pattern) {
		full = filepath.Join(globLiteral.Replace(filepath.Dir(at.file)), pattern)
	}
	paths, _ := filepath.Glob(full) // A malformed pattern matches nothing, as on the switch.
	if len(paths) == 0 {
		p.notes.add(at, "no file matches the include %.200q; give those files as arguments", pattern)
	}
	for _, path := range paths {
		if strings.HasPrefix(filepath.Base(path), ".") && !strings.HasPrefix(filepath.Base(pattern), ".") {
			continue // The switch's wildcards pass over hidden files.
		}
		if p.includes++; p.includes > maxIncludes {
			return fmt.Errorf("%s: more than %d files are included", at, maxIncludes)
		}
		if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
			p.notes.add(at, "%s is not included: it is not an ordinary file", path)
			continue
		}
		text, err := p.read(path)
		if err != nil {
			return fmt.Errorf("%s: %w", at, err)
		}
		if err := p.process(doc, path, text, depth); err != nil {
			return err
		}
	}
	return nil
}

var globLiteral = strings.NewReplacer("[", "[[]", "*", "[*]", "?", "[?]")

func (p *preprocessor) read(path string) (string, error) {
	raw, err := sheet.ReadFile(path, maxSize)
	if err != nil {
		return "", err
	}
	return sheet.Decode(raw, p.Encoding)
}
