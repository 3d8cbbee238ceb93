//! What the device says to an ACS.

use std::io::{BufRead, BufReader};
use std::process::Stdio;
use std::sync::Arc;
use std::time::Duration;

use casebook::case::Diagnostic;
use casebook::device::{Cpe, Error, Login, Settings, Tree, Version};
use serde_json::{Value, json};

use crate::support::TempProject;
use crate::support::acs::Acs;
use crate::support::site::eventually;

const LIMIT: Duration = Duration::from_secs(60);

fn settings(acs: &Acs, path: &str, tree: &str) -> Settings {
    Settings::new(format!("{}{path}", acs.cwmp).parse().unwrap(), "S1", Tree::template(tree).unwrap().into())
}

async fn started(settings: Settings) -> Cpe {
    let cpe = Cpe::start(settings).await.unwrap();
    cpe.settle(LIMIT).await.unwrap();
    cpe
}

async fn last_inform(acs: &Acs) -> Value {
    acs.list("log").await.into_iter().rfind(|entry| entry["serial"].is_string()).unwrap()
}

fn set(pairs: &[(&str, &str, &str)]) -> String {
    let pair = |(path, kind, value): &(&str, &str, &str)| {
        format!(
            "<ParameterValueStruct><Name>Device.{path}</Name><Value xsi:type='xsd:{kind}'>{value}</Value></ParameterValueStruct>"
        )
    };
    format!(
        "<ParameterList>{}</ParameterList><ParameterKey>key-1</ParameterKey>",
        pairs.iter().map(pair).collect::<String>()
    )
}

#[tokio::test]
async fn it_answers_each_request_or_gives_the_standard_fault() {
    let acs = Acs::start();
    let _cpe = started(settings(&acs, "/", "181.xml")).await;
    let names = |path: &str| format!("<ParameterNames><string>Device.{path}</string></ParameterNames>");
    let level = |path: &str, next| format!("<ParameterPath>{path}</ParameterPath><NextLevel>{next}</NextLevel>");
    let object = |path: &str| format!("<ObjectName>Device.{path}</ObjectName>");
    let ssid = ("WiFi.SSID.1.SSID", "string", "a&lt;b");
    for (method, request, expected) in [
        ("GetRPCMethods", String::new(), "<string>FactoryReset</string>"),
        ("GetParameterNames", level("", "1"), "[1]\"><ParameterInfoStruct><Name>Device.</Name><Writable>0"),
        ("GetParameterNames", level("Device.NAT.", "true"), "<Name>Device.NAT.PortMapping.</Name><Writable>1"),
        ("GetParameterNames", level("Device.Firewall.", "0"), "[3]\"><ParameterInfoStruct><Name>Device.Firewall.<"),
        ("GetParameterNames", level("Device.Firewall.Enable", "1"), "<FaultCode>9003"),
        ("GetParameterValues", names("WiFi.Radio.2.Channel"), "xsi:type=\"xsd:unsignedInt\">36<"),
        ("GetParameterValues", names("WiFi.Radio"), "<FaultCode>9005"),
        ("GetParameterValues", names("ManagementServer.ConnectionRequestPassword"), "\"xsd:string\"></Value>"),
        (
            "SetParameterValues",
            set(&[ssid, ("WiFi.Radio.1.Channel", "unsignedInt", "-1")]),
            "Channel</ParameterName><FaultCode>9007",
        ),
        ("SetParameterValues", set(&[ssid, ("WiFi.Radio.1.Channel", "string", "six")]), "<FaultCode>9006"),
        ("SetParameterValues", set(&[ssid, ("DeviceInfo.UpTime", "unsignedInt", "1")]), "<FaultCode>9008"),
        ("SetParameterValues", set(&[ssid, ("Hosts.Host.7.HostName", "string", "")]), "<FaultCode>9005"),
        ("SetParameterValues", set(&[ssid, ssid]), "<FaultCode>9003"),
        ("GetParameterValues", names(ssid.0), ">Home<"),
        ("SetParameterValues", set(&[ssid]), "<Status>0<"),
        ("GetParameterValues", names(ssid.0), ">a&lt;b<"),
        ("GetParameterValues", names("ManagementServer.ParameterKey"), ">key-1<"),
        ("GetParameterAttributes", names(ssid.0), "<Notification>0</Notification>"),
        ("AddObject", object("NAT.PortMapping."), "<InstanceNumber>1<"),
        ("DeleteObject", object("NAT.PortMapping.1."), "<Status>0<"),
        ("AddObject", object("NAT.PortMapping."), "<InstanceNumber>2<"),
        ("AddObject", object("Hosts.Host."), "<FaultCode>9005"),
        ("DeleteObject", object("NAT."), "<FaultCode>9005"),
        ("Download", "<URL>ftp://127.0.0.1/a</URL>".into(), "<FaultCode>9013"),
        ("Kick", String::new(), "<FaultCode>9000"),
    ] {
        let answer = acs.ask("S1", method, &request).await;
        assert!(answer.contains(expected), "{method} {request}\n{answer}");
        assert!(answer.contains(">call-7</cwmp:ID>") && answer.contains("cwmp-1-0"), "{answer}");
    }
}

#[tokio::test]
async fn each_inform_has_its_events() {
    let acs = Acs::start();
    let cpe = started(settings(&acs, "/", "181.xml")).await;
    let told = async || {
        cpe.settle(LIMIT).await.unwrap();
        last_inform(&acs).await
    };
    let first = told().await;
    assert_eq!(first["events"], json!(["0 BOOTSTRAP", "1 BOOT"]));
    assert!(first["xml"].as_str().unwrap().contains("<cwmp:SupportedCWMPVersions>1.0,"));

    let url = first["values"]["Device.ManagementServer.ConnectionRequestURL"].as_str().unwrap();
    let client = reqwest::Client::builder().no_proxy().tls_certs_only([]).build().unwrap();
    assert_eq!(client.get(url).basic_auth("acs", Some("wrong")).send().await.unwrap().status(), 401);
    assert_eq!(client.get(format!("{url}0")).send().await.unwrap().status(), 404);

    let [active, unwatched] = ["Device.WiFi.SSID.1.SSID", "Device.WiFi.SSID.2.SSID"];
    acs.task("S1", json!({"name": "setParameterAttributes", "parameterNames": [active], "notification": 2})).await;
    assert_eq!(told().await["events"], json!(["6 CONNECTION REQUEST"]));
    cpe.set(&[(active.into(), "A".into()), (unwatched.into(), "B".into())]).unwrap();
    let inform = told().await;
    assert_eq!(inform["events"], json!(["4 VALUE CHANGE"]));
    assert_eq!([&inform["values"][active], &inform["values"][unwatched]], [&json!("A"), &Value::Null]);

    acs.task("S1", json!({"name": "reboot"})).await;
    assert_eq!(told().await["events"], json!(["1 BOOT", "M Reboot"]));
    acs.task("S1", json!({"name": "factoryReset"})).await;
    assert_eq!(told().await["events"], json!(["0 BOOTSTRAP", "1 BOOT"]));
    cpe.set(&[("Device.ManagementServer.PeriodicInformInterval".into(), "1".into())]).unwrap();
    eventually(async || last_inform(&acs).await["events"] == json!(["2 PERIODIC"])).await;
}

#[tokio::test]
async fn it_signs_in_follows_a_redirect_and_speaks_the_first_version() {
    let acs = Acs::start();
    let login = |password: &str| Some(Login { username: "cpe".into(), password: password.into() });
    for path in ["/basic", "/digest", "/moved"] {
        let settings = Settings { version: Version::V1_0, ..settings(&acs, path, "098.xml") };
        let refused = Cpe::start(Settings { login: login("wrong"), ..settings.clone() }).await.unwrap();
        assert_eq!(refused.settle(LIMIT).await, Err(Error::LoginRefused));
        refused.stop().await;
        started(Settings { login: login("sesame"), ..settings }).await.stop().await;
    }
    let informs = acs.list("log").await;
    let xml = informs[0]["xml"].as_str().unwrap();
    assert!(informs.len() == 3 && xml.contains("cwmp-1-0") && xml.contains(".ExternalIPAddress<"), "{informs:?}");
}

#[tokio::test]
async fn it_transfers_files_within_its_reach() {
    let acs = Acs::start();
    let guard = |url: &url::Url, _: &[_]| url.path().contains("forbidden").then(|| "No.".to_owned());
    let _cpe = started(Settings { guard: Some(Arc::new(guard)), ..settings(&acs, "/", "181.xml") }).await;
    for (name, path, fault) in [
        ("download", "presets", "0"),
        ("download", "missing", "9010"),
        ("upload", "files/forbidden", "9011"),
        ("upload", "files/settings", "0"),
    ] {
        let url = format!("{}/{path}", acs.nbi);
        let id =
            acs.task("S1", json!({"name": name, "url": url, "fileType": "3 Vendor Configuration File"})).await["_id"]
                .take();
        eventually(async || acs.list("log").await.contains(&json!({"transfer": id, "fault": fault}))).await;
    }
    assert_eq!(last_inform(&acs).await["events"], json!(["7 TRANSFER COMPLETE", "M Upload"]));
    let files: Vec<Value> = acs.list("log").await.into_iter().filter(|entry| entry["file"].is_string()).collect();
    let uploaded = Tree::read(files[0]["content"].as_str().unwrap().as_bytes()).unwrap();
    assert_eq!(
        (files.len(), uploaded.get("Device.ManagementServer.ConnectionRequestPassword").unwrap().value),
        (1, "")
    );
}

#[tokio::test]
async fn each_diagnostic_completes_in_both_data_models() {
    for tree in ["181.xml", "098.xml"] {
        let acs = Acs::start();
        let cpe = started(settings(&acs, "/", tree)).await;
        for (diagnostic, result, value) in [
            (Diagnostic::Ping, "AverageResponseTime", "350"),
            (Diagnostic::Download, "TestBytesReceived", "10000000"),
            (Diagnostic::Upload, "TotalBytesSent", "10000000"),
            (Diagnostic::NsLookup, "Result.1.HostNameReturned", "203.50.2.71"),
            (Diagnostic::TraceRoute, "RouteHopsNumberOfEntries", "3"),
            (Diagnostic::NeighboringWiFi, "Result.3.SSID", "Neighbour-3"),
        ] {
            let Ok(object) = cpe.read(|tree| tree.diagnostic(diagnostic)) else {
                assert_eq!((tree, diagnostic), ("098.xml", Diagnostic::NeighboringWiFi));
                continue;
            };
            let request = cpe.read(|tree| tree.diagnostic_request(diagnostic, Some("203.50.2.71"))).unwrap();
            acs.task("S1", json!({"name": "setParameterValues", "parameterValues": request})).await;
            cpe.settle(LIMIT).await.unwrap();
            assert_eq!(last_inform(&acs).await["events"], json!(["8 DIAGNOSTICS COMPLETE"]));
            let read = |name: &str| cpe.read(|tree| tree.get(&format!("{object}{name}")).unwrap().value.to_owned());
            assert_eq!([read("DiagnosticsState"), read(result)], ["Complete", value]);
        }
        cpe.stop().await;
    }
}

#[tokio::test]
async fn the_command_runs_devices_that_ignore_the_address_in_their_tree() {
    let (acs, other) = (Acs::start(), Acs::start());
    let tree = format!("Parameter,Value\nDevice.ManagementServer.URL,{}/\n", other.cwmp);
    let project = TempProject::with(&[("tree.csv", &tree), ("bad.xml", "<Device>\n<A></Device>")]);
    for (count, serials) in [("1", &["lab"][..]), ("2", &["lab-1", "lab-2"])] {
        let mut command =
            project.command(&["device", "--acs", &acs.cwmp, "--serial=lab", "--tree=tree.csv", "--count", count]);
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let lines = BufReader::new(child.stdout.take().unwrap()).lines();
        let mut told: Vec<String> = lines.take(serials.len()).map(Result::unwrap).collect();
        let _ = (child.kill(), child.wait());
        told.sort();
        assert_eq!(told, serials.iter().map(|serial| format!("{serial}: 0 BOOTSTRAP, 1 BOOT")).collect::<Vec<_>>());
    }
    assert_eq!(other.list("log").await.len(), 0);
    let refused = project.casebook(&["device", "--acs", &acs.cwmp, "--tree=bad.xml"]);
    assert!(refused.code == 2 && refused.stderr.contains("bad.xml:2"), "{refused:?}");
}
