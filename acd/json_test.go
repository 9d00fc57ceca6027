package acd

import (
	"encoding/json"
	"reflect"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"holdfast/routing"
)

// scatter gives about half of the fields a value, at every depth.
func scatter(t *rapid.T, v reflect.Value, depth int) {
	if depth > 0 && rapid.Bool().Draw(t, "left out") || depth > 6 || !v.CanSet() {
		return
	}
	fresh := func(of reflect.Type) reflect.Value {
		item := reflect.New(of).Elem()
		scatter(t, item, depth+1)
		return item
	}
	switch kind := v.Kind(); {
	case v.Type() == reflect.TypeFor[time.Time]():
		v.Set(reflect.ValueOf(time.UnixMicro(rapid.Int64Range(0, 4e15).Draw(t, "time")).UTC()))
	case kind == reflect.Struct:
		for _, field := range v.Fields() {
			scatter(t, field, depth+1)
		}
	case kind == reflect.Pointer:
		v.Set(fresh(v.Type().Elem()).Addr())
	case kind == reflect.Slice:
		v.Set(reflect.Append(v, fresh(v.Type().Elem()), fresh(v.Type().Elem())))
	case kind == reflect.Map:
		v.Set(reflect.MakeMap(v.Type()))
		v.SetMapIndex(fresh(v.Type().Key()), fresh(v.Type().Elem()))
	case kind == reflect.String:
		v.SetString(rapid.String().Draw(t, "text"))
	case kind == reflect.Bool:
		v.SetBool(true)
	case v.CanInt():
		v.SetInt(rapid.Int64().Draw(t, "number"))
	case v.CanFloat():
		v.SetFloat(rapid.Float64Range(-1e9, 1e9).Draw(t, "number"))
	}
}

func agreesWithTheStandardLibrary[T any](t *testing.T) {
	records := rapid.Custom(func(t *rapid.T) *T {
		record := new(T)
		scatter(t, reflect.ValueOf(record).Elem(), 0)
		return record
	})
	for seed := range 200 {
		agreesOn(t, records.Example(seed))
	}
}

func agreesOn[T any](t *testing.T, record *T) {
	standard, err := json.Marshal(envelope[T]{recordFormat, record})
	require.NoError(t, err)
	var want envelope[T]
	require.NoError(t, json.Unmarshal(standard, &want))

	require.JSONEq(t, string(standard), string(encode(record)))
	got, err := decode[T](Record{Value: encode(record)})
	require.NoError(t, err)
	require.Equal(t, want.Data, got)
}

func TestTheFasterJSONLibraryChangesNoStoredValue(t *testing.T) {
	for name, agrees := range map[string]func(*testing.T){
		"contact": agreesWithTheStandardLibrary[routing.Contact], "agent": agreesWithTheStandardLibrary[routing.Agent],
		"customer": agreesWithTheStandardLibrary[routing.Customer], "setup": agreesWithTheStandardLibrary[routing.Setup],
		"report":          agreesWithTheStandardLibrary[routing.Report],
		"contact's event": agreesWithTheStandardLibrary[routing.ContactData], "agent's event": agreesWithTheStandardLibrary[routing.AgentData],
	} {
		t.Run(name, agrees)
	}
}
