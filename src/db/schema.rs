//! The tables of `migrations/`, as Diesel sees them.

diesel::table! {
    settings (name) {
        name -> Text,
        value -> Jsonb,
    }
}

diesel::table! {
    users {
        id -> Int4,
        name -> Text,
        name_key -> Text,
        email -> Text,
        role -> Text,
        password_hash -> Text,
        created_at -> Timestamptz,
        disabled -> Bool,
        signed_in_at -> Nullable<Timestamptz>,
    }
}

diesel::table! {
    audit {
        id -> Int8,
        at -> Timestamptz,
        user_name -> Nullable<Text>,
        action -> Text,
        subject -> Text,
    }
}

diesel::table! {
    logins (token_hash) {
        token_hash -> Bytea,
        user_id -> Int4,
        expires_at -> Timestamptz,
    }
}

diesel::table! {
    access_keys {
        id -> Int4,
        token_hash -> Bytea,
        user_id -> Int4,
        created_at -> Timestamptz,
        name -> Text,
        used_at -> Nullable<Timestamptz>,
    }
}

diesel::table! {
    secrets (environment, name) {
        environment -> Text,
        name -> Text,
        sealed -> Text,
        set_by -> Text,
        set_at -> Timestamptz,
    }
}

diesel::table! {
    password_links (token_hash) {
        token_hash -> Bytea,
        user_id -> Int4,
        expires_at -> Timestamptz,
    }
}

diesel::joinable!(password_links -> users (user_id));
diesel::allow_tables_to_appear_in_same_query!(password_links, users);

diesel::table! {
    jobs {
        id -> Int8,
        lane -> Text,
        title -> Text,
        task -> Jsonb,
        user_id -> Int4,
        status -> Text,
        cancelled -> Bool,
        total -> Int4,
        done -> Int4,
        changed -> Int4,
        faults -> Array<Text>,
        undone_by -> Nullable<Int8>,
        created_at -> Timestamptz,
        summary -> Jsonb,
    }
}

diesel::table! {
    testrail_entries {
        id -> Int8,
        job_id -> Int8,
        test_id -> Text,
        rank -> Int4,
        entry -> Text,
    }
}

diesel::table! {
    testrail_scores (case_id) {
        case_id -> Int8,
        revision -> Bytea,
        score -> Int4,
        has_drifted -> Bool,
        report -> Text,
    }
}

diesel::table! {
    testrail_posts {
        id -> Int8,
        run_id -> Int8,
        testrail_run -> Nullable<Int8>,
        name -> Text,
        status -> Text,
        report -> Text,
        error -> Text,
    }
}

diesel::joinable!(testrail_scores -> cases (case_id));
diesel::joinable!(testrail_posts -> runs (run_id));
diesel::allow_tables_to_appear_in_same_query!(testrail_scores, cases);
diesel::allow_tables_to_appear_in_same_query!(testrail_posts, runs);

diesel::table! {
    outbox {
        id -> Int8,
        batch -> Int8,
        recipient -> Text,
        run_id -> Nullable<Int8>,
        occasion -> Text,
        content -> Nullable<Text>,
        state -> Text,
        attempts -> Int4,
        error -> Text,
        due_at -> Timestamptz,
    }
}

diesel::table! {
    schedules (plan) {
        plan -> Text,
        schedule -> Text,
        handled_at -> Timestamptz,
        fault -> Text,
        mail_to -> Array<Text>,
    }
}

diesel::table! {
    recordings {
        id -> Text,
        user_id -> Int4,
        began_at -> Timestamptz,
        environment -> Nullable<Text>,
        file -> Text,
        source -> Nullable<Bytea>,
        step -> Nullable<Int4>,
        journey -> Text,
    }
}

diesel::table! {
    plan_runs (run_id) {
        run_id -> Int8,
        manual -> Int4,
    }
}
diesel::joinable!(plan_runs -> runs (run_id));
diesel::allow_tables_to_appear_in_same_query!(outbox, plan_runs, runs);

diesel::table! {
    cases {
        id -> Int8,
        file -> Text,
        revision -> Bytea,
        version -> Int4,
        missing -> Bool,
        trashed_at -> Nullable<Timestamptz>,
        trashed_by -> Nullable<Text>,
    }
}

diesel::table! {
    versions {
        id -> Int8,
        case_id -> Int8,
        version -> Nullable<Int4>,
        action -> Text,
        author -> Nullable<Text>,
        created_at -> Timestamptz,
        file -> Text,
        revision -> Bytea,
        content -> Bytea,
        bug -> Nullable<Text>,
        build -> Nullable<Text>,
        git_commit -> Nullable<Text>,
        job_id -> Nullable<Int8>,
    }
}

diesel::table! {
    attachments (case_id, name) {
        case_id -> Int8,
        name -> Text,
        blob -> Text,
        size -> Int8,
        uploaded_by -> Text,
        uploaded_at -> Timestamptz,
    }
}

diesel::table! {
    runs {
        id -> Int8,
        title -> Text,
        environment -> Nullable<Text>,
        status -> Text,
        user_id -> Nullable<Int4>,
        assignee_id -> Nullable<Int4>,
        plan -> Nullable<Text>,
        kind -> Text,
        total -> Int4,
        counts -> Jsonb,
        created_at -> Timestamptz,
        started_at -> Nullable<Timestamptz>,
        finished_at -> Nullable<Timestamptz>,
        model -> Nullable<Text>,
        model_usage -> Nullable<Jsonb>,
    }
}

diesel::table! {
    run_cases (run_id, position) {
        run_id -> Int8,
        position -> Int4,
        case_id -> Nullable<Int8>,
        version -> Nullable<Int4>,
        file -> Text,
        test_id -> Text,
        title -> Text,
        verdict -> Nullable<Text>,
        duration_ms -> Int8,
        message -> Text,
        result -> Nullable<Text>,
        case_key -> Text,
        signature -> Nullable<Text>,
        mark_id -> Nullable<Int8>,
        quarantine -> Nullable<Text>,
        member -> Text,
    }
}

diesel::table! {
    findings {
        id -> Int8,
        key -> Text,
        environment -> Text,
        checker -> Text,
        name -> Text,
        title -> Text,
        place -> Text,
        severity -> Text,
        evidence -> Array<Text>,
        first_seen -> Timestamptz,
        last_seen -> Timestamptz,
        times_seen -> Int4,
        last_run -> Nullable<Int8>,
        checked_run -> Int8,
        closed_at -> Nullable<Timestamptz>,
        mute_reason -> Nullable<Text>,
    }
}

diesel::table! {
    finding_events {
        id -> Int8,
        finding_id -> Int8,
        at -> Timestamptz,
        change -> Text,
        run_id -> Nullable<Int8>,
        user_name -> Nullable<Text>,
        reason -> Nullable<Text>,
    }
}

diesel::table! {
    sightings (run_id, key) {
        run_id -> Int8,
        key -> Text,
        passed -> Bool,
        observation -> Jsonb,
        position -> Int4,
        picture -> Nullable<Text>,
        finding_id -> Nullable<Int8>,
        change -> Nullable<Text>,
    }
}

diesel::joinable!(sightings -> findings (finding_id));
diesel::allow_tables_to_appear_in_same_query!(sightings, findings);

diesel::table! {
    captures {
        id -> Int8,
        run_id -> Int8,
        position -> Int4,
        case_title -> Text,
        likeness -> Text,
        capture -> Jsonb,
        review -> Nullable<Text>,
        reviewer -> Nullable<Text>,
        note -> Text,
    }
}

diesel::table! {
    marks {
        id -> Int8,
        cause -> Text,
        assignee -> Nullable<Text>,
        note -> Text,
        jira -> Nullable<Text>,
        marked_by -> Text,
        marked_at -> Timestamptz,
    }
}

diesel::table! {
    quarantines (case_id, member) {
        case_id -> Int8,
        member -> Text,
        reason -> Text,
        last_day -> Date,
        set_by -> Text,
    }
}

diesel::table! {
    daily_results (day, project, section) {
        day -> Date,
        project -> Text,
        section -> Text,
        passed -> Int4,
        total -> Int4,
    }
}

diesel::table! {
    case_stats (case_key, environment) {
        case_key -> Text,
        member -> Text,
        environment -> Text,
        case_id -> Int8,
        last_run -> Int8,
        verdict -> Text,
        duration_ms -> Int8,
        recent -> Text,
    }
}

diesel::joinable!(quarantines -> cases (case_id));
diesel::joinable!(case_stats -> cases (case_id));
diesel::allow_tables_to_appear_in_same_query!(quarantines, cases);
diesel::allow_tables_to_appear_in_same_query!(case_stats, cases);

diesel::joinable!(logins -> users (user_id));
diesel::joinable!(access_keys -> users (user_id));
diesel::joinable!(jobs -> users (user_id));
diesel::joinable!(versions -> cases (case_id));
diesel::joinable!(runs -> users (user_id));
diesel::joinable!(run_cases -> runs (run_id));
diesel::joinable!(run_cases -> cases (case_id));
diesel::allow_tables_to_appear_in_same_query!(
    attachments,
    users,
    logins,
    access_keys,
    jobs,
    cases,
    versions,
    runs,
    run_cases
);
