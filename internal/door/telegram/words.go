package telegram

import (
	"cmp"
	"strconv"
	"strings"

	"toolgate/internal/catalog"
	"toolgate/internal/tool"
)

// A notice is something that the door says itself, with no model. Its name is stored.
type notice string

const (
	greeting    notice = "greeting"
	begunAnew   notice = "begun_anew"
	chatID      notice = "chat_id"
	notInGroups notice = "not_in_groups"
	textOnly    notice = "text_only"
	tooFast     notice = "too_fast"
	delayed     notice = "delayed"
	ended       notice = "ended"
	noTransfer  notice = "no_transfer"
)

// actionNotices keep a turn that ends as a phone call would from ending in silence.
var actionNotices = map[string]notice{tool.EndCall: ended, tool.TransferCall: noTransfer}

var notices = map[string]map[notice]string{
	"en": {
		greeting:    "Hello! This is {agent}, an AI assistant. How can I help? To start over at any time, send /new.",
		begunAnew:   "Let’s start over. How can I help?",
		chatID:      "This chat’s id: {chat}",
		notInGroups: "I do not talk in groups. Please write to me directly.",
		textOnly:    "Sorry, I can only read text. Please write your message.",
		tooFast:     "That is too many messages at once, so I have skipped the latest. Please wait a minute and send them again.",
		delayed:     "Sorry, I cannot answer right now. There is no need to write again: I will reply as soon as I can.",
		ended:       "This conversation is over. Write again whenever you like.",
		noTransfer:  "Sorry, I cannot put you through from a chat. Please call us instead.",
	},
	"ru": {
		greeting:    "Здравствуйте! Это {agent}, ИИ-помощник. Чем могу помочь? Чтобы начать заново, отправьте /new.",
		begunAnew:   "Начнём заново. Чем могу помочь?",
		chatID:      "Идентификатор этого чата: {chat}",
		notInGroups: "В группах я не отвечаю. Пожалуйста, напишите мне лично.",
		textOnly:    "Извините, я понимаю только текст. Пожалуйста, напишите сообщение.",
		tooFast:     "Слишком много сообщений подряд, поэтому последние пропущены. Подождите минуту и отправьте их ещё раз.",
		delayed:     "Извините, сейчас я не могу ответить. Писать повторно не нужно: отвечу, как только смогу.",
		ended:       "Разговор завершён. Пишите в любое время.",
		noTransfer:  "Извините, из чата я не могу вас соединить. Пожалуйста, позвоните нам.",
	},
	"uk": {
		greeting:    "Вітаю! Це {agent}, ШІ-помічник. Чим можу допомогти? Щоб почати спочатку, надішліть /new.",
		begunAnew:   "Почнімо спочатку. Чим можу допомогти?",
		chatID:      "Ідентифікатор цього чату: {chat}",
		notInGroups: "У групах я не відповідаю. Будь ласка, напишіть мені особисто.",
		textOnly:    "Вибачте, я розумію лише текст. Будь ласка, напишіть повідомлення.",
		tooFast:     "Забагато повідомлень поспіль, тому останні пропущено. Зачекайте хвилину й надішліть їх ще раз.",
		delayed:     "Вибачте, зараз я не можу відповісти. Писати ще раз не потрібно: відповім, щойно зможу.",
		ended:       "Розмову завершено. Пишіть будь-коли.",
		noTransfer:  "Вибачте, з чату я не можу вас з’єднати. Будь ласка, зателефонуйте нам.",
	},
}

// words are in the language of the person's app, or else in the installation's.
func (c *clerk) words(n notice, appLanguage string) string {
	snapshot := c.Catalog.Snapshot()
	language, _, _ := strings.Cut(strings.ToLower(appLanguage), "-")
	title := catalog.Humanise(c.agent)
	if agent := snapshot.Agents[c.agent]; agent != nil {
		title = agent.Title()
	}
	text := cmp.Or(notices[language][n], notices[snapshot.Settings.Language][n], notices["en"][n])
	return strings.NewReplacer("{agent}", title, "{chat}", strconv.FormatInt(c.Chat, 10)).Replace(text)
}
