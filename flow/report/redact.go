package report

import "reflect"

// Redacted returns a copy of the report with every text passed through redact.
// It must come before rendering, which escapes and cuts a secret beyond recognition.
func (r Report) Redacted(redact func(string) string) Report {
	redactTexts(reflect.ValueOf(&r).Elem(), redact)
	return r
}

// redactTexts walks the fields, so that one which is added later can't be forgotten.
// It copies what slices and pointers lead to, as the state shares that.
func redactTexts(v reflect.Value, redact func(string) string) {
	switch {
	case v.Type() == reflect.TypeFor[string]():
		v.SetString(redact(v.String()))
	case v.Kind() == reflect.Struct:
		for field, value := range v.Fields() {
			if field.IsExported() {
				redactTexts(value, redact)
			}
		}
	case v.Kind() == reflect.Slice && !v.IsNil():
		v.Set(reflect.AppendSlice(reflect.MakeSlice(v.Type(), 0, v.Len()), v))
		for i := range v.Len() {
			redactTexts(v.Index(i), redact)
		}
	case v.Kind() == reflect.Pointer && !v.IsNil():
		copied := reflect.New(v.Type().Elem())
		copied.Elem().Set(v.Elem())
		v.Set(copied)
		redactTexts(v.Elem(), redact)
	}
}
