package settings

import (
	"cmp"
	"context"
	"encoding"
	"fmt"
	"reflect"
	"strconv"
	"strings"

	"toolgate/internal/admin"
	"toolgate/internal/config"
	"toolgate/internal/door/console/ui"
	"toolgate/internal/door/console/words"
)

// A limit is one field of [config.Limits]. They are found by reflection, so a
// new one is on the form at once, and a test asks for its label.
type limit struct {
	key   string
	value reflect.Value
	usual string
}

func limitsOf(limits *config.Limits) (all []limit) {
	defaults := reflect.ValueOf(config.Limits{}.WithDefaults())
	for field, value := range reflect.ValueOf(limits).Elem().Fields() {
		key, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		all = append(all, limit{key, value, fmt.Sprint(defaults.FieldByIndex(field.Index))})
	}
	return all
}

func (l limit) name() string { return "limits." + l.key }

func (l limit) read(ctx context.Context, form *ui.Form) {
	if withUnit, ok := reflect.TypeAssert[encoding.TextUnmarshaler](l.value.Addr()); ok {
		form.Parse(ctx, l.name(), withUnit)
	} else if number, err := strconv.Atoi(form.Text(l.name())); err == nil {
		l.value.SetInt(int64(number))
	}
	// Zero would be stored as "left out", and so mean the default.
	if form.Text(l.name()) != "" && l.value.IsZero() {
		form.Fail(l.name(), words.T(ctx, "settings.general.above_zero"))
	}
}

func showGeneral(v *ui.Visit) error {
	settings, err := v.Admin.StoredSettings(v.Ctx, struct{}{})
	if err != nil {
		return err
	}
	form := ui.NewForm("general", "timezone", settings.Timezone, "language", settings.Language).Edits(settings)
	fillTelegram(form, settings.Telegram)
	if settings.RefusePrivateAddresses {
		form.Values.Set("refuse_private_addresses", "on")
	}
	for _, l := range limitsOf(&settings.Limits) {
		if !l.value.IsZero() {
			form.Values.Set(l.name(), fmt.Sprint(l.value))
		}
	}
	return showGeneralForm(v, form)
}

func showGeneralForm(v *ui.Visit, form *ui.Form) error {
	credentials, err := v.Credentials()
	if err != nil {
		return err
	}
	return showTab(v, generalPath, form.Status(), general(form, credentials))
}

func fillTelegram(form *ui.Form, access config.TelegramAccess) {
	form.Values.Set("telegram.url", access.URL)
	form.Values.Set("telegram.proxy", access.Proxy)
	form.Values.Set("telegram.credential", access.Credential)
}

func saveGeneral(v *ui.Visit) error {
	settings, err := v.Admin.StoredSettings(v.Ctx, struct{}{})
	if err != nil {
		return err
	}
	form := v.Form("general")
	form.CheckEdition(v.Ctx, settings)
	settings.Timezone, settings.RefusePrivateAddresses = form.Text("timezone"), form.Checked("refuse_private_addresses")
	if language := form.Text("language"); language != cmp.Or(settings.Language, words.Languages()[0].Code) {
		settings.Language = language
	}
	settings.Telegram = config.TelegramAccess{URL: form.Text("telegram.url"), Proxy: form.Text("telegram.proxy"), Credential: form.Text("telegram.credential")}
	settings.Limits = config.Limits{}
	for _, l := range limitsOf(&settings.Limits) {
		l.read(v.Ctx, form)
	}
	if !form.Failed() {
		if _, err = v.Admin.PutSettings(v.Ctx, admin.Post[config.Settings]{Body: settings}); err == nil {
			return v.Redirect(generalPath, words.T(v.Ctx, "settings.saved"))
		}
	}
	if err := form.Absorb(v.Ctx, err); err != nil {
		return err
	}
	return showGeneralForm(v, form)
}

// countLimits returns how many limits the form sets, and whether any is refused.
func countLimits(form *ui.Form) (set int, refused bool) {
	for _, l := range limitsOf(new(config.Limits)) {
		if form.Text(l.name()) != "" {
			set++
		}
		refused = refused || form.Error(l.name()) != ""
	}
	return set, refused
}

func languageOptions() (options []ui.Option) {
	for _, language := range words.Languages() {
		options = append(options, ui.Option{Value: language.Code, Label: language.Name})
	}
	return options
}
