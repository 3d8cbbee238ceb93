//! Reading and changing trees.

use casebook::case::{Node, credentials};
use casebook::device::Tree;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn lines(tree: &Tree) -> Vec<String> {
    let access = |writable| if writable { "rw" } else { "ro" };
    tree.parameters().map(|it| format!("{} {} {} {}", it.path, it.kind, access(it.writable), it.value)).collect()
}

#[test]
fn the_three_formats_give_the_same_tree() {
    let nested = r#"<tree><Device><DeviceInfo><UpTime type="xsd:unsignedInt">5</UpTime></DeviceInfo>
        <SSID instance="10"><SSID type="string">00005</SSID></SSID><SSID instance="2"><SSID>A &amp; "B", é</SSID></SSID>
        </Device></tree>"#;
    let answer = r#"
        <s:Envelope xmlns:s="urn:s" xmlns:xsi="urn:xsi"><s:Body><GetParameterValuesResponse><ParameterList>
        <ParameterValueStruct><Name>Device.SSID.10.SSID</Name><Value xsi:type="xsd:string">00005</Value></ParameterValueStruct>
        <ParameterValueStruct><Name>Device.SSID.2.SSID</Name><Value>A &amp; "B", é</Value></ParameterValueStruct>
        <ParameterValueStruct><Name>Device.DeviceInfo.UpTime</Name><Value xsi:type="xsd:unsignedInt">5</Value></ParameterValueStruct>
        </ParameterList></GetParameterValuesResponse></s:Body></s:Envelope>"#;
    let csv = "\u{feff}Parameter,Object,Writable,Value,Value type\r\nDeviceID.ID,false,false,x,xsd:string\r\n\
        Device,true,false,,\r\nDevice.SSID,true,true,,\r\nDevice.SSID.2.SSID,false,true,\"A & \"\"B\"\", é\",xsd:string\r\n\
        Device.SSID.10.SSID,false,true,00005,xsd:string\r\nDevice.DeviceInfo.UpTime,false,false,5,xsd:unsignedInt\r\n";
    for file in [nested, answer, csv] {
        assert_eq!(
            lines(&Tree::read(file.as_bytes()).unwrap()),
            [
                "Device.DeviceInfo.UpTime unsignedInt ro 5",
                "Device.SSID.2.SSID string rw A & \"B\", é",
                "Device.SSID.10.SSID string rw 00005"
            ]
        );
    }
}

#[test]
fn a_csv_may_have_been_through_a_spreadsheet() {
    let csv = "Parameter|Object|Writable|Value|Value type\r\nDevice.A|TRUE|FALSE||\r\n\
        Device.A.Enable|FALSE|TRUE|TRUE|xsd:boolean\r\nDevice.A.Modes|FALSE|FALSE|a,b|xsd:string\r\n";
    for separator in [";", "\t"] {
        let tree = Tree::read(csv.replace('|', separator).as_bytes()).unwrap();
        assert_eq!(lines(&tree), ["Device.A.Enable boolean rw true", "Device.A.Modes string ro a,b"]);
    }
}

#[test]
fn a_vendors_keys_are_secrets_in_a_tree_and_in_a_case() {
    let csv = "Parameter,Value\nDevice.X_A_WEPKey2,a\nDevice.X_A_WEPKeyIndex,1\nDevice.X_A_admin_password,b";
    let tree = Tree::read(csv.as_bytes()).unwrap();
    assert_eq!(tree.parameters().filter(|it| it.is_secret()).map(|it| it.value).collect::<Vec<_>>(), ["a", "b"]);
    let case = serde_json::json!([{"A.PreSharedKey": "one", "A.PreSharedKey.1.Alias": "no"},
        {"param_gpv": "A.Password", "value": "two"}, {"parameter": "A.WEPKey", "task_value": "three"}]);
    assert_eq!(credentials::passwords(&Node::from_json(&case)), ["one", "two", "three"]);
}

#[test]
fn rows_may_be_spelled_in_several_ways() {
    for rows in [
        "<Host><Name>a</Name></Host><Host><Name>b</Name></Host>",
        "<Host><i1><Name>a</Name></i1><i2><Name>b</Name></i2></Host>",
        "<Host.1><Name>a</Name></Host.1><Host.2><Name value='b'/></Host.2>",
        "<object name='Host.1.'><parameter name='Name'>a</parameter></object><Host index='2'><Name>b</Name></Host>",
    ] {
        let tree = Tree::read(format!("<Device>{rows}</Device>").as_bytes()).unwrap();
        assert_eq!(lines(&tree), ["Device.Host.1.Name string rw a", "Device.Host.2.Name string rw b"], "{rows}");
    }
}

#[test]
fn paths_that_fit_no_element_survive_being_written() {
    let csv =
        "Parameter,Value\nDevice.A.1.B,1\nDevice.A.Own,2\nDevice.i1.B,3\nDevice.Object,4\nDevice.C,5\nDevice.C.D,6";
    let tree = Tree::read(csv.as_bytes()).unwrap();
    assert_eq!(lines(&Tree::read(tree.to_xml().as_bytes()).unwrap()), lines(&tree));
}

#[test]
fn a_bad_file_is_refused_with_its_line() {
    let deep = "<Device>".repeat(100_000);
    for (file, line, fault) in [
        ("<Device>\n<A>1</B></Device>", 2, "not well-formed"),
        ("<!DOCTYPE a [<!ENTITY b SYSTEM 'other.xml'>]><Device><A>&b;</A></Device>", 1, "DTD"),
        ("<Device>\n\n<A type='colour'>1</A></Device>", 3, "unknown type `colour`"),
        ("<html><p>1</p></html>", 1, "no `Device`"),
        ("Parameter,Value\nDevice.A,1\nDevice..B,2", 3, "is not a path"),
        ("Parameter,Value\nDevice.A,1\nInternetGatewayDevice.B,2", 3, "another root"),
        ("", 1, "neither XML nor CSV"),
        ("Parameter,Value\n", 0, "no parameters"),
        (&deep, 0, "nest more than"),
    ] {
        let problem = Tree::read(file.as_bytes()).unwrap_err();
        assert!(problem.line == line && problem.fault.contains(fault), "{problem:?}");
    }
}

#[test]
fn each_template_has_values_of_its_types_and_survives_being_written() {
    for name in Tree::TEMPLATES {
        let tree = Tree::template(name).unwrap();
        let untyped: Vec<_> =
            tree.parameters().filter(|it| it.kind.spell(it.value).as_deref() != Some(it.value)).collect();
        assert_eq!(untyped, [], "{name}");
        let again = Tree::read(tree.to_xml().as_bytes()).unwrap();
        assert!(again.under("").eq(tree.under("")), "{name}");
    }
    for kpi_type in ["CPU", "mem", "wifi_snr", "Cellular RSRP", "mesh", "mesh_multiap", "lan", "ping", "speed", "other"]
    {
        assert_eq!(Tree::template(Tree::template_for(kpi_type)).unwrap().lacks_for(kpi_type, None), [""; 0]);
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 24, rng_seed: RngSeed::Fixed(9), failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_table_counts_its_rows_and_never_reuses_a_number(changes in prop::collection::vec(0..8_u32, 1..12), name in "\\PC*") {
        let (mut tree, table) = (Tree::template("098.xml").unwrap(), "InternetGatewayDevice.LANDevice.1.Hosts.Host");
        let (mut rows, mut highest) = (vec![1, 2, 3], 3);
        for change in changes {
            if change == 0 {
                highest += 1;
                prop_assert_eq!(tree.add_instance(table), Ok(highest));
                tree.set(&format!("{table}.{highest}.HostName"), &name).unwrap();
                rows.push(highest);
            } else {
                prop_assert_eq!(tree.delete_object(&format!("{table}.{change}")).is_ok(), rows.contains(&change));
                rows.retain(|row| *row != change);
            }
        }
        prop_assert_eq!(tree.get(&format!("{table}NumberOfEntries")).unwrap().value, rows.len().to_string());
        prop_assert_eq!(tree.rows(table), rows);
        let mut again = Tree::read(tree.to_xml().as_bytes()).unwrap();
        prop_assert_eq!(lines(&again), lines(&tree));
        prop_assert!(again.add_instance(table).is_ok());
    }
}
