//! The ways to say one thing, by the names that patterns use. An entry may use those above it.

pub const LEXICON: &[(&str, &str)] = &[
    ("a", "the/a/an"),
    ("own", "the/a/an/my/your/his/her/their"),
    ("user", "i/we/you/he/she/they | i'm | [the/a] user/users/tester/customer/visitor"),
    ("app", "[the] [web] app/application/site/website/portal/system/browser"),
    ("page", "page/screen/view"),
    ("here", "<app> | [the] [current] page/screen/ui | it"),
    ("should", "should/must/will/shall/would"),
    ("shouldn't", "<should> not/never | shouldn't/mustn't/won't | <should> no longer"),
    ("now", "now/still/then/also/again/currently/already"),
    (
        "is",
        "is/are/am [<now>] | <should> [<now>] be/get/become/remain/stay [<now>] | ~become/remain/stay | ~get +got \
         | has/have been",
    ),
    ("isn't", "is/are/am [<now>] (not | no longer) | isn't/aren't | <shouldn't> be/get"),
    ("is-or-not", "<is> | <isn't> +not"),
    ("does-or-not", "[<should>] [<now>] | (<shouldn't> | does/do not | doesn't/don't | no longer) +not"),
    ("can-or-not", "<does-or-not> | can | <is> able to | (cannot/can't | can not | can no longer) +not"),
    ("shown", "shown/displayed/visible/present/seen/listed/rendered/showing/presented [successfully | as expected]"),
    ("show", "~show/display/contain/include/list"),
    ("anymore", "anymore | any more/longer"),
    ("verify", "~verify/check/confirm/ensure/assert/validate/observe/expect/notice | ~make sure"),
    // Actions
    ("click", "~click/tap/left-click/single-click [on/onto/at] | left/single ~click [on]"),
    ("press", "~press/hit/push [on]"),
    ("choose", "~select/choose/pick"),
    ("enter", "~enter/type/input/write/insert/provide/paste/specify/fill | ~type/fill/key/put in | ~fill out"),
    ("into", "in/into/inside/on/to/under/for/as | in to"),
    ("go", "~go/navigate/browse/proceed/return/head/move [back/directly] to | ~visit"),
    ("open", "~open/launch/load/access/reopen [up]"),
    ("log-in", "~log/sign in/on | ~login/logon/signin/log-in/sign-in"),
    ("key", "key/keys [on the/your keyboard] | [button] on/from [the/your] keyboard"),
    ("assistant", "[the] ([ai] assistant/agent/chatbot/chat | ai)"),
    // Controls
    ("called", "labelled/labeled/named/called/titled/saying/: | that says/reads | with [the] text/label/name/title"),
    (
        "textbox",
        "field/input/textbox/textarea/textfield | input/text/entry field/box/input/area | text input field/box",
    ),
    (
        "dropdown",
        "(dropdown/drop-down/combobox/listbox/picklist | drop down | combo/list/select box) [list/menu/field]",
    ),
    (
        "kind",
        "radio [button/option] +radio | (checkbox/check-box/tickbox | check/tick box) +checkbox \
         | (toggle [switch/button] | switch) +switch | <dropdown> +dropdown | <textbox> +field \
         | (menu item/option/entry/link | nav/navigation/sidebar link/item | link/hyperlink/option/item) +link \
         | (icon [button] | symbol) +icon | button/btn/tab/cta +button | menu/submenu +menu | box +box \
         | list/selector/picker/filter +list | column header/heading +link",
    ),
    ("dialog", "(dialog/dialogue/modal/popup/pop-up | pop up) [box/window/dialog]"),
    (
        "alert",
        "[browser/native/javascript/js] alert [box/dialog/popup] | browser/native/javascript/js [confirm/confirmation] dialog/prompt/confirm/popup",
    ),
    (
        "notice",
        "error/success/warning/confirmation/validation/info/information/welcome/status/toast/notification/banner\
         /message/text/label/notice/snackbar/hint/tooltip/string/word/words/phrase/caption/flash/inline/help/msg",
    ),
    ("message", "[following] <notice> [<notice>] [<notice>]"),
    (
        "entity",
        "product/products/item/items/user/users/device/devices/order/orders/entry/entries/record/records/row/rows/task\
         /tasks/todo/file/files/folder/project/projects/category/categories/column/columns/section/sections/card/cards/name\
         /value/title/header/result/customer/account/contact/invoice/ticket/comment/badge/tag/price/total",
    ),
    ("quality", "valid/invalid/correct/incorrect/wrong/registered/unregistered/existing/weak/strong"),
    // Places
    ("in", "in/inside/within/on"),
    ("holding", "containing/with/for/of/named/called/titled/labelled/labeled | that/which contains/has/shows/holds"),
    (
        "side",
        "top/bottom/upper/lower/left/right/top-left/top-right/bottom-left/bottom-right/upper-left/upper-right\
              /lower-left/lower-right/left-hand/right-hand/hand",
    ),
    ("rows", "[data/table] rows/row"),
    ("table", "[the] [results/data] table/grid/list"),
    ("url", "[the] [current/page/browser] url | [the] (current/page/browser address | address bar) | the address"),
];
