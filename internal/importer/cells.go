package importer

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"
	"golang.org/x/text/width"

	"holdfast/internal/sheet"
	"holdfast/routing"
)

var (
	// A spreadsheet may write a whole number as 3.0, or 3,00. Three zeros could be a thousand.
	wholeNumber = regexp.MustCompile(`^(\d+)[.,]00?$`)
	// A spreadsheet that takes an id or an extension for an amount may also have rounded it.
	amount         = regexp.MustCompile(`^\d{1,3}([ ,.'’]\d{3})+([.,]\d+)?$|^\d+([.,]\d+)?[eE]\+\d+$`)
	formulaError   = regexp.MustCompile(`^#(N/A|[A-Z/0]+[!?]|#+)$`)
	extensionShape = regexp.MustCompile(`^[\w+*#][\w+*#.@-]*$`)
	dialledDigits  = regexp.MustCompile(`^\+?\d+$`)
	skillSeparator = regexp.MustCompile(`[;,|\n、]`)
	skillWithLevel = regexp.MustCompile(`^(.*?)\s*(?:[:=]\s*(.*)|\((\d+)\))$`)
	unmarkedLevel  = regexp.MustCompile(`(^|\s)\d+$`)
)

var marks = map[string]bool{
	"": false, "no": false, "n": false, "false": false, "0": false, "off": false,
	"yes": true, "y": true, "true": true, "1": true, "on": true, "x": true, "✓": true, "✔": true, "√": true,
}

// plain writes full-width characters and whole numbers as ASCII does.
func plain(cell string) string { return wholeNumber.ReplaceAllString(width.Fold.String(cell), "$1") }

func parseMark(cell string) (bool, error) {
	if mark, known := marks[strings.ToLower(plain(cell))]; known {
		return mark, nil
	}
	return false, errors.New("it must be yes or no")
}

// parseLevel returns 0 for a skill that the agent does not have.
func parseLevel(cell string) (int, error) {
	if level, err := strconv.Atoi(plain(cell)); err == nil && level >= 0 && level <= routing.MaxLevel {
		return level, nil
	}
	if mark, err := parseMark(cell); mark {
		return 1, nil
	} else if err == nil {
		return 0, nil
	}
	return 0, fmt.Errorf("a level must be a whole number up to %d, or yes or no", routing.MaxLevel)
}

func parseIdentifier(cell string) (string, error) {
	if amount.MatchString(cell) {
		return "", errors.New("the spreadsheet has written it as an amount; format the column as text")
	}
	if formulaError.MatchString(cell) {
		return "", errors.New("it is a formula's error")
	}
	return norm.NFC.String(wholeNumber.ReplaceAllString(cell, "$1")), nil
}

func parseExtension(cell string) (string, error) {
	extension, err := parseIdentifier(width.Fold.String(cell))
	if err == nil && !extensionShape.MatchString(extension) {
		err = errors.New("it must be one directory user, such as 1001; put a dial string in a column called endpoint")
	}
	return "user/" + extension, err
}

func parseEndpoint(cell string) (string, error) {
	if dialledDigits.MatchString(plain(cell)) {
		return "", errors.New("it must be a dial string, such as user/1001; put a bare number in a column called extension")
	}
	return cell, routing.CheckEndpoint(cell)
}

// skillName spells a skill as the configuration does. Skills are case-sensitive, so it allows each only one spelling.
func (r *roster) skillName(written string) (string, error) {
	written = norm.NFC.String(written)
	if sheet.Undecoded(written) {
		return "", errors.New("it " + sheet.UndecodedAdvice)
	}
	if err := routing.CheckName(written); err != nil {
		return "", fmt.Errorf("a skill's name: %w", err)
	}
	key := strings.ToLower(written)
	if name, configured := r.configured[written]; configured {
		return name, nil
	}
	if name, configured := r.configured[key]; configured {
		return name, nil
	}
	if earlier, seen := r.spellings[key]; seen && earlier != written {
		return "", fmt.Errorf("the skill %q is spelt %q further up; use one spelling", written, earlier)
	}
	r.spellings[key] = written
	return written, nil
}

// addSkills reads a list such as "refunds:3; orders".
func (r *roster) addSkills(skills routing.Skills, cell string) error {
	for _, item := range skillSeparator.Split(width.Fold.String(cell), -1) {
		name, level := strings.TrimSpace(item), "1"
		if parts := skillWithLevel.FindStringSubmatch(name); parts != nil {
			name, level = parts[1], parts[2]+parts[3]
		} else if name == "" {
			continue
		} else if unmarkedLevel.MatchString(name) {
			return fmt.Errorf("%.80q could be a name or a level; write NAME:LEVEL", name)
		}
		skill, err := r.skillName(name)
		if err != nil {
			return err
		}
		if level == "" {
			return fmt.Errorf("the skill %q has a colon but no level", skill)
		}
		if err := addSkill(skills, skill, level); err != nil {
			return err
		}
	}
	return nil
}

func addSkill(skills routing.Skills, skill, cell string) error {
	level, err := parseLevel(cell)
	if err != nil || level == 0 {
		return err
	}
	if earlier := skills[skill]; earlier != 0 && earlier != level {
		return fmt.Errorf("the skill %q has both level %d and level %d", skill, earlier, level)
	}
	skills[skill] = level
	return nil
}
