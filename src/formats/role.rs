//! What people call the parts of a case: in a column's header, a heading, a label or a key.

use std::collections::HashMap;
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = ColumnRole)]
pub enum Role {
    Id,
    Title,
    Section,
    Priority,
    Type,
    Tags,
    Reference,
    Description,
    Preconditions,
    Postconditions,
    Cleanup,
    StepNumber,
    Action,
    Data,
    Expected,
    Wait,
    Gherkin,
    Project,
    Portal,
    BaseUrl,
    Platforms,
    TenantSuffix,
    EnvironmentKeys,
    Extraction,
    /// What an export's other columns cannot hold.
    CaseDetails,
    StepDetails,
    /// Kept under `fields`, by its own name.
    Other,
}

/// Each role's names as [`folded`] gives them, the surest first.
const NAMES: [(Role, &str); 27] = [
    (
        Role::Id,
        "testcaseid caseid tcid testid testkey issuekey key id v2id issueid externalid testcaseno testcasenumber tcno testno tc# testcase# test# case# tc scenarioid идентификатор 用例编号 テストid",
    ),
    (
        Role::Title,
        "title testcasetitle testcasename testname testtitle testcase name summary scenarioname scenariotitle scenario case test titel testfall titre casdetest título titulo nombre nome tytuł nazwa název titolo casodeprueba casodeteste название заголовок 标题 用例标题 用例名称 タイトル テストケース テスト項目",
    ),
    (
        Role::Section,
        "sectionhierarchy section folder folderpath testrepo testrepositorypath suite suitename module modulename areapath area feature category component bereich modul módulo раздел модуль 模块 所属模块",
    ),
    (Role::Priority, "priority prio priorität priorité prioridad prioridade приоритет 优先级 優先度"),
    (Role::Type, "type typ tipo тип"),
    (Role::Tags, "tags tag labels keywords"),
    (Role::Reference, "reference references refs requirement requirementid jira ticket userstory story"),
    (
        Role::Description,
        "description objective purpose goal overview mission beschreibung descripción descrição описание 描述",
    ),
    (
        Role::Preconditions,
        "precondition preconds prerequisite prereq prerequisites prerequisities initialcondition assumption setup vorbedingung vorbedingungen voraussetzungen précondition prérequis precondición precondiciones précondição précondições предусловие предусловия 前置条件 前提条件",
    ),
    (
        Role::Postconditions,
        "postcondition passcriteria successcriteria nachbedingung nachbedingungen postcondiciones póscondições постусловия 后置条件",
    ),
    (Role::Cleanup, "cleanup teardown"),
    (
        Role::StepNumber,
        "stepnumber stepno stepnr stepnum step# stepid stepindex # no nr sno srno slno number index order position № 序号",
    ),
    (
        Role::Action,
        "stepsstep stepsactions stepsseparated testscriptstepbystepstep stepaction action actions stepdescription stepdetails stepstoreproduce stepstoexecute stepstoperform stepstofollow stepstotest executionsteps reprosteps reproductionsteps verificationsteps validationsteps manualsteps detailedsteps designsteps uisteps uiteststeps useraction steps instruction procedure testscriptplaintext unstructureddefinition script howtotest scenarioflow mainflow step aktion testschritte testschritt schritte schritt étapes étape etapes pasos paso acción passos passo ação kroki stappen passi шаги шаг действие действия 步骤 测试步骤 操作步骤 手順 テスト手順 操作手順 確認手順",
    ),
    (
        Role::Data,
        "stepsdata testscriptstepbysteptestdata stepdata data inputdata input testdaten données datos dados данные тестовыеданные 测试数据",
    ),
    (
        Role::Expected,
        "stepsexpectedresult stepsresult testscriptstepbystepexpectedresult expectedresult expected stepexpected stepexpectedresult expectation expect verification verify validation erwartetesergebnis résultatattendu résultatsattendus resultadoesperado resultadosesperados oczekiwanyrezultat oczekiwanywynik verwachtresultaat risultatoatteso ожидаемыйрезультат 预期结果 期望结果 预期 期待結果 期待値 確認内容 acceptancecriteria assertion checks checkpoint resultexpected expresult exceptedresult desiredresult desiredoutcome verwacht erwartet erwartung sollergebnis whatshouldhappen whatyoushouldsee shouldsee should stepresult result outcome check",
    ),
    (Role::Wait, "wait waitfor"),
    (Role::Gherkin, "gherkindefinition gherkindef gherkin testrailbddscenario bddscenario testscriptbdd bdd"),
    (Role::Project, "project"),
    (Role::Portal, "portal"),
    (Role::BaseUrl, "baseurl"),
    (Role::Platforms, "platforms"),
    (Role::TenantSuffix, "tenantsuffix"),
    (Role::EnvironmentKeys, "environmentkeys"),
    (Role::Extraction, "dataextraction dataextractionfromdebuglog"),
    (Role::CaseDetails, "casebookcase"),
    (Role::StepDetails, "casebookstep"),
    (
        Role::Other,
        "note comment remark actualresult actual status environment author createdby relatedissue relatedticket attachment screenshot severity",
    ),
];

const LONGEST_NAME: usize = 80;

/// A name's role, and how sure that is: the lower, the surer.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Meaning {
    pub role: Role,
    pub rank: usize,
    /// The name in the table that it fits.
    pub name: &'static str,
}

impl Meaning {
    pub fn of(name: &str) -> Option<Self> {
        if name.len() > LONGEST_NAME {
            return None;
        }
        let whole = folded(name);
        let before_brackets = || folded(name.split(['(', '[']).next().unwrap_or_default());
        let in_brackets = || Self::of_folded(&folded(name.strip_suffix(')')?.split_once(" (")?.1));
        Self::of_folded(&whole).or_else(|| Self::of_folded(&before_brackets())).or_else(in_brackets)
    }

    /// As [`Self::of`], and a long name may have a slip.
    pub fn of_header(name: &str) -> Option<Self> {
        let misspelt = || {
            let whole = folded(name);
            let own = whole.strip_prefix("test").unwrap_or(&whole);
            let mut known = NAMES.iter().flat_map(|(_, names)| names.split(' ')).filter(|known| known.len() > 7);
            Self::of_folded(
                known.find(|known| known.len().abs_diff(own.len()) < 2 && strsim::osa_distance(known, own) == 1)?,
            )
        };
        Self::of(name).or_else(misspelt)
    }

    fn of_folded(name: &str) -> Option<Self> {
        static KNOWN: LazyLock<HashMap<&str, Meaning>> = LazyLock::new(|| {
            let of_role = |(role, names): (Role, &'static str)| {
                names.split(' ').enumerate().map(move |(rank, name)| (name, Meaning { role, rank, name }))
            };
            NAMES.into_iter().flat_map(of_role).collect()
        });
        let known = |name: &str| KNOWN.get(name).or_else(|| KNOWN.get(name.strip_suffix('s')?)).copied();
        let mut stripped =
            ["", "custom", "testcase", "test", "case", "tc"].iter().filter_map(|it| name.strip_prefix(it));
        let is_expected = || name.starts_with("expected") && !name.contains("time") && !name.contains("duration");
        stripped.find_map(known).or_else(|| known("expected").filter(|_| is_expected()))
    }

    /// True for a name such as `Result`, which as often heads what happened as what should.
    pub fn may_be_a_verdict(&self) -> bool {
        matches!(self.name, "stepresult" | "result" | "outcome" | "check")
    }
}

/// Letters and digits in lower case, so that `Test Case ID`, `test_case_id` and `**testCaseId:**` are one name.
pub fn folded(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric() || matches!(c, '#' | '№')).flat_map(char::to_lowercase).collect()
}

impl Role {
    /// The roles that a person may give a column, with their labels.
    pub const CHOICES: [(Self, &str, &str); 16] = [
        (Self::Other, "other", "Keep as a field"),
        (Self::Id, "id", "Id"),
        (Self::Title, "title", "Title"),
        (Self::Section, "section", "Section"),
        (Self::Priority, "priority", "Priority"),
        (Self::Type, "type", "Type"),
        (Self::Tags, "tags", "Tags"),
        (Self::Reference, "reference", "References"),
        (Self::Description, "description", "Description"),
        (Self::Preconditions, "preconditions", "Preconditions"),
        (Self::StepNumber, "step_number", "Step number"),
        (Self::Action, "action", "Action"),
        (Self::Data, "data", "Test data"),
        (Self::Expected, "expected", "Expected result"),
        (Self::Gherkin, "gherkin", "Gherkin"),
        (Self::Postconditions, "postconditions", "Postconditions"),
    ];

    pub fn is_offered(self) -> bool {
        Self::CHOICES.iter().any(|(role, ..)| *role == self)
    }

    /// The key of a case that holds this part.
    pub fn key(self) -> Option<&'static str> {
        Some(match self {
            Self::Id => "id",
            Self::Title => "title",
            Self::Section => "section",
            Self::Priority => "priority",
            Self::Type => "type",
            Self::Tags => "tags",
            Self::Reference => "reference",
            Self::Description => "description",
            Self::Preconditions => "preconditions",
            Self::Postconditions => "postconditions",
            Self::Cleanup => "after",
            Self::Project => "project",
            Self::Portal => "portal",
            Self::BaseUrl => "base_url",
            Self::Platforms => "platforms",
            Self::TenantSuffix => "tenant_suffix",
            Self::EnvironmentKeys => "environment_keys",
            _ => return None,
        })
    }

    /// True for what is written as a list or as paragraphs, and not as one value.
    pub fn is_passage(self) -> bool {
        use Role::*;
        matches!(
            self,
            Description | Preconditions | Postconditions | Cleanup | Action | Data | Expected | Wait | Extraction
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_known_however_it_is_spelled() {
        for (name, role) in [
            ("TC ID", Role::Id),
            ("testCaseName", Role::Title),
            ("**Pre-conditions:**", Role::Preconditions),
            ("Test Steps (in order)", Role::Action),
            ("Steps (Expected Result)", Role::Expected),
            ("EXPECTED BEHAVIOUR", Role::Expected),
            ("custom_preconds", Role::Preconditions),
            ("Step #", Role::StepNumber),
        ] {
            assert_eq!(Meaning::of(name).map(|it| it.role), Some(role), "{name}");
        }
        assert_eq!(Meaning::of("Browser"), None);
    }
}
