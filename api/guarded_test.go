package api

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"holdfast/routing"
)

// harmless lists the configuration's texts that no switch acts on. A new field fails the test below until it is here, or guarded.
var harmless = []string{
	"Queue.Name", "Queue.Strategy", "Queue.WrapUpCodes", "Queue.Hours", "Overflow.On", "Destination.Queue", "Number.Number",
	"Site.TimeZone", "Site.PauseReasons", "ServiceLevel.Definition", "Bot.Greeting", "Bot.Handover",
}

// eachText sets, in turn, every text that a value can hold, and calls try while it is the only one.
func eachText(v reflect.Value, field string, menus int, try func(field string)) {
	defer v.SetZero()
	switch v.Kind() {
	case reflect.String:
		v.SetString("text")
		try(field)
	case reflect.Struct:
		for i := range v.NumField() {
			eachText(v.Field(i), v.Type().Name()+"."+v.Type().Field(i).Name, menus, try)
		}
	case reflect.Pointer:
		if v.Set(reflect.New(v.Type().Elem())); menus < 2 {
			eachText(v.Elem(), field, menus+1, try)
		}
	case reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		eachText(v.Index(0), field, menus, try)
	case reflect.Map:
		v.Set(reflect.MakeMap(v.Type()))
		value := reflect.New(v.Type().Elem()).Elem()
		eachText(value, field, menus, func(field string) {
			v.SetMapIndex(reflect.Zero(v.Type().Key()), value)
			try(field)
		})
	}
}

func TestOnlyAnAdminSetsAnyTextThatASwitchActsOn(t *testing.T) {
	c := routing.Config{Queues: make([]routing.Queue, 1), Numbers: make([]routing.Number, 1)}
	var refused []string
	for section, root := range map[string]any{"queues": &c.Queues[0], "numbers": &c.Numbers[0], "site": &c.Site} {
		eachText(reflect.ValueOf(root).Elem(), "", 0, func(field string) {
			_, err := Principal{Grant: Grant{Role: RoleSupervisor}}.vetted(routing.Config{}, c, item{section: section})
			if require.Equal(t, slices.Contains(harmless, field), err == nil, field); err != nil {
				refused = append(refused, field)
			}
		})
	}
	for _, field := range strings.Fields("Queue.Record Announcement.Sounds Menu.Prompt Destination.Transfer Lookup.URL CallbackRules.Dial") {
		require.Contains(t, refused, field)
	}
}
