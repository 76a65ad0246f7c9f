package state

import (
	"encoding/json"
	"reflect"
	"testing"
	"time"
)

// fill gives every field below v a value that is not its zero.
func fill(v reflect.Value) {
	switch {
	case !v.CanSet():
	case v.Type() == reflect.TypeFor[time.Time]():
		v.Set(reflect.ValueOf(time.Date(2026, 1, 2, 3, 4, 5, 6000, time.UTC)))
	case v.Kind() == reflect.Struct:
		for _, field := range v.Fields() {
			fill(field)
		}
	case v.Kind() == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		fill(v.Elem())
	case v.Kind() == reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		fill(v.Index(0))
	case v.Kind() == reflect.Map:
		key, value := reflect.New(v.Type().Key()).Elem(), reflect.New(v.Type().Elem()).Elem()
		fill(key)
		fill(value)
		v.Set(reflect.MakeMap(v.Type()))
		v.SetMapIndex(key, value)
	case v.Kind() == reflect.String:
		v.SetString("a \"行\" <b>\\\n\x00\u2028😀,\"data\":")
	case v.Kind() == reflect.Bool:
		v.SetBool(true)
	default:
		v.Set(reflect.ValueOf(7).Convert(v.Type()))
	}
}

func TestEveryEventDecodesAsTheStandardLibraryWould(t *testing.T) {
	for name, body := range bodies {
		blank := func() reflect.Value { return reflect.New(reflect.TypeOf(body).Elem()) }
		full := blank()
		fill(full.Elem())
		for _, sent := range []reflect.Value{blank(), full} {
			line, err := Event{1, time.Now(), sent.Interface().(Body)}.MarshalJSON()
			if err != nil {
				t.Fatal(err)
			}
			want := struct{ Data any }{blank().Interface()}
			if err := json.Unmarshal(line, &want); err != nil {
				t.Fatal(err)
			}
			var got Event
			err = got.UnmarshalJSON(line)
			clear(line) // a reader uses its buffer again
			if err != nil || !reflect.DeepEqual(got.Body, want.Data) {
				t.Errorf("%s: got %+v, %v; want %+v", name, got.Body, err, want.Data)
			}
		}
	}
}
