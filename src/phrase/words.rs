//! Which unquoted words can be part of a name or a value. Lists are in lower case.

use std::collections::HashSet;
use std::sync::LazyLock;

macro_rules! word_list {
    ($(#[$about:meta])* $name:ident: $words:literal) => {
        $(#[$about])*
        pub fn $name(word: &str) -> bool {
            static WORDS: LazyLock<HashSet<&str>> = LazyLock::new(|| $words.split_whitespace().collect());
            WORDS.contains(word)
        }
    };
}

word_list! {
    /// They hold a sentence together.
    is_grammar: "a an the this that these those it its them their his her him he she they we i one ones each every
    both either neither another such some any several many few no not none nothing nobody never and or nor but then than so
    if unless when whenever while until till once twice thrice times because though although whether which who whose
    what where is are was were be been being am has have had does do did should must will would shall can could may
    might cannot can't isn't aren't doesn't don't won't shouldn't again also too just still already only very there
    here somewhere anywhere everywhere elsewhere something anything everything someone anyone whatever whichever etc
    e.g i.e eg ie and/or plus except instead"
}

word_list! {
    is_preposition: "in into inside on onto at to from of for with without by via using through under over above below
    beneath underneath beside besides near between among behind before after during within outside around across along
    against towards toward about per like as off out up down away"
}

word_list! {
    /// They leave the choice of a thing to the tester.
    is_open_choice: "valid invalid correct incorrect wrong right proper appropriate relevant respective corresponding desired
    required mandatory optional necessary needed given specific particular certain random arbitrary different same
    similar existing non-existing nonexistent non-existent registered unregistered available unavailable expected
    unexpected chosen preferred suitable applicable matching associated related target sample dummy fake bad good
    unique malformed"
}

word_list! {
    /// They describe a thing. Alone and with a capital, they may be its name.
    is_descriptive: "duplicate long short big large small tiny huge empty blank first second third fourth fifth last
    latest newest oldest top bottom left upper lower middle center centre topmost leftmost rightmost nearest red green
    blue yellow orange grey gray black white purple pink round primary secondary main highlighted selected created
    added newly recently previously following preceding remaining various multiple other others all whole entire
    displayed shown visible hidden invisible enabled disabled checked unchecked present absent fast slow hard two three
    four five six seven eight nine ten maximum minimum max min special numeric alphanumeric alphabetic uppercase
    lowercase negative positive strong weak expired unknown successful unsuccessful provided entered mentioned
    specified received sent emailed generated broken external internal radio toggle mixed"
}

word_list! {
    /// What is said of a thing after `is`, in place of its value.
    is_judgement: "ok okay fine true false saved updated changed deleted removed loaded opened open closed filled
    masked cleared reset increased decreased sorted filtered accepted rejected allowed denied logged signed redirected
    working done clickable editable focused expanded collapsed unchanged accurate populated calculated correctly
    successfully appears appear shows displays opens closes loads works looks"
}

word_list! {
    /// Kinds of data, which stand for a value that the sentence does not give.
    is_data_noun: "text value data input information info content name username user login userid id email e-mail mail
    address password passcode passphrase pin code otp token key secret credential number digit character letter symbol
    word keyword term query string phrase sentence paragraph message comment note description title subject date time
    year month day amount quantity price size age phone mobile url link path zip zipcode postcode city country state
    surname firstname lastname nickname company space whitespace gibberish garbage junk nonsense emoji unicode html
    sql script payload integer decimal float zero null reason answer question product item category option file image
    coupon captcha location filter criteria feedback reply post search new old current default today tomorrow yesterday
    now future past weekday more less gender role type status language method mode plan level alphabet numeral char"
}

word_list! {
    /// Labels often start with these, so they are names even in lower case.
    is_command: "save cancel submit login logout log sign signin signup signout register continue next previous back
    ok yes close delete remove edit add create new update apply confirm search reset clear send upload download export
    import finish done checkout check proceed retry refresh restart start stop pause play accept decline reject agree
    approve subscribe unsubscribe buy pay order place view show hide copy share print rename duplicate archive restore
    undo redo filter sort help home settings profile cart menu forgot change select invite publish preview reply skip
    go get learn read load manage move mark open pin unpin un-pin enable disable verify join leave book contact insert
    attach generate run notifications return set switch try"
}

word_list! {
    /// A name that ends in one of these describes a part of the page.
    is_page_part: "image picture photo thumbnail avatar logo item items row rows result results card tile cell column
    section panel pane area region page screen view window form table list dialog modal popup banner header footer
    heading title sidebar toolbar bar button buttons link links tab tabs icon icons arrow field fields box checkbox
    checkboxes dropdown menu option options element entry record label message text widget background overlay tooltip
    slider console terminal browser app application website site rhs lhs name"
}

word_list! {
    /// They say what an icon looks like, which is not what it is called.
    is_shape: "pencil pen gear cog cogwheel trash bin dustbin heart star bell eye hamburger burger kebab ellipsis dots
    three-dot three-dots magnifier magnifying glass arrow chevron caret cross tick paperclip floppy"
}

word_list! {
    /// What a click is for, after `to`.
    is_purpose: "open close save submit continue confirm proceed delete remove add create edit update apply send start
    stop finish complete begin go return navigate expand collapse show hide display reveal view bring launch access
    log sign login logout dismiss cancel accept clear reset refresh reload search select move enter exit leave place
    trigger run switch change sort filter register publish discard store focus initiate get reach"
}

word_list! {
    /// Values that a page shows as a thing's state.
    is_status: "online offline active inactive pending approved draft published archived running stopped paid unpaid
    shipped delivered cancelled canceled suspended connected disconnected"
}

word_list! {
    /// Who is looking, or with what. `Hidden for guests` names no part of the page.
    is_audience: "admin admins administrator administrators guest guests user users manager managers member members
    viewer viewers editor editors customer customers visitor visitors anonymous everyone mobile desktop tablet chrome
    firefox safari edge android ios"
}

word_list! {
    is_complaint: "required invalid must error please cannot can't valid too incorrect"
}

word_list! {
    /// Pages put these before a value.
    is_caption: "status state total subtotal price amount balance quantity count role priority name email owner type
    tax discount version plan"
}

word_list! {
    /// Subjects that a page does not show by that name.
    is_abstract: "user system it result outcome response output colour color font background error warning
    notification alert test login value url address-bar code behaviour behavior layout design format order focus
    placeholder default length width height title message text"
}

word_list! {
    /// They belong to the browser or the server, not to the page.
    is_off_page: "browser system os network variable console terminal database db log logs api http response server
    clipboard cookie cookies storage header subject canvas url"
}

word_list! {
    /// Programs, and pages whose name is also that of the button that submits them.
    is_no_link: "chrome firefox safari edge google gmail outlook postman devtools excel url login sign log signin
    register signup step"
}

word_list! {
    /// They look like adverbs and participles, and are not.
    is_noun_in_disguise: "apply reply supply family daily weekly monthly yearly july shopping billing shipping setting
    pricing rating booking listing meeting training tracking warning heading string marketing monitoring logging
    banking parking sharing routing reporting editing mailing starting ending landing opening closing"
}

pub fn is_vague(word: &str) -> bool {
    is_open_choice(word) || is_descriptive(word)
}

/// A label's first word, and the prepositions that may follow it: `Add to cart`, but not `Edit for Ana`.
const PHRASAL: [(&str, &str); 12] = [
    ("add go back proceed return move pin send assign switch reply upgrade convert subscribe", "to"),
    ("sign log", "in out up on off with as"),
    ("login signup register pay", "with"),
    ("continue", "to with as"),
    ("save export mark download set", "as"),
    ("remove unpin un-pin import", "from"),
    ("check zoom opt", "in out"),
    ("set move top back follow look pick", "up"),
    ("move scroll shut", "down"),
    ("sort group filter", "by"),
    ("save", "for"),
    ("start", "over"),
];

pub fn is_phrasal(first: &str, preposition: &str) -> bool {
    let holds = |words: &str, word| words.split(' ').any(|it| it == word);
    PHRASAL.iter().any(|(heads, prepositions)| holds(heads, first) && holds(prepositions, preposition))
}

/// Words that are vague alone, and exact in these pairs.
pub fn is_set_pair(first: &str, second: &str) -> bool {
    match (first, second) {
        ("first" | "last" | "middle", "name") | ("main", "menu") | ("top", "up") | ("primary", "email") => true,
        (_, "all" | "selected") => is_command(first),
        ("forgot", "your") | ("create", "an") => true,
        _ => false,
    }
}

/// Whether a word ends as adverbs and participles do.
pub fn is_modifier(word: &str) -> bool {
    word.len() > 5 && (word.ends_with("ly") || word.ends_with("ing")) && !is_noun_in_disguise(word) && !is_grammar(word)
}

/// Whether a word belongs to the sentence, rather than to a name in it.
pub fn is_prose(word: &str) -> bool {
    is_grammar(word) || is_vague(word) || is_preposition(word) || is_modifier(word)
}
