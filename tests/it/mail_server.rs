//! Handing mail to a real SMTP server.

use casebook::mail::{Message, Picture, Server};

use crate::support::smtp::{SENDER, Smtp};

#[tokio::test]
async fn a_company_authority_is_trusted_only_through_its_file() {
    for security in ["starttls", "tls"] {
        let smtp = Smtp::with(security, Some("hunter2"));
        let message = Message::plain("ana@example.com", "Hello", "See https://example.com/a");
        let send = async |url: &str, ca: Option<&str>| {
            Server::new(url, SENDER, ca.map(AsRef::as_ref)).unwrap().send(&message).await.remove(0)
        };
        let untrusted = send(&smtp.url(), None).await.unwrap_err();
        assert!(untrusted.reason.contains("UnknownIssuer") && !untrusted.is_final, "{untrusted}");
        let refused = send(&smtp.url().replace("hunter2", "hunter3"), Some(&smtp.ca_file())).await.unwrap_err();
        assert!(refused.reason.contains("535") && !refused.reason.contains("hunter") && !refused.is_final, "{refused}");
        send(&smtp.url(), Some(&smtp.ca_file())).await.unwrap();
        assert_eq!(smtp.mail(1).await.link(), "https://example.com/a");
    }
}

#[tokio::test]
async fn one_bad_recipient_loses_nothing_for_the_others_and_a_subject_stays_text() {
    let smtp = Smtp::plain();
    let message = Message {
        to: ["ana@example.com", "nobody@example.com", "no address"].map(str::to_owned).to_vec(),
        subject: "Größe\r\nBcc: eve@example.com".to_owned(),
        text: "one\n.\ntwo".to_owned(),
        html: Some("<img src=\"cid:a.jpg\">".to_owned()),
        pictures: vec![Picture { name: "a.jpg".to_owned(), bytes: vec![0xff, 0xd8, 0x0a] }],
    };
    let outcomes = Server::new(&smtp.url(), SENDER, None).unwrap().send(&message).await;
    let finals: Vec<_> = outcomes.into_iter().map(|outcome| outcome.map_err(|refusal| refusal.is_final)).collect();
    assert_eq!(finals, [Ok(()), Err(true), Err(true)]);
    let [mail] = &smtp.received()[..] else { panic!("not one mail") };
    assert_eq!((&mail.to[..], &*mail.from), (&message.to[..1], SENDER));
    assert_eq!((&*mail.subject, mail.text.trim()), ("Größe Bcc: eve@example.com", "one\n.\ntwo"));
    assert!(!mail.headers.contains(&"bcc".to_owned()) && mail.html.contains("cid:a.jpg") && mail.size < 3000);
    assert_eq!(mail.pictures["a.jpg"], "/9gK");

    let demanding = Server::new(&format!("{}?tls=required", smtp.url()), SENDER, None).unwrap();
    assert!(demanding.send(&message).await[0].as_ref().unwrap_err().reason.contains("STARTTLS"));
}
