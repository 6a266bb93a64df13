//! Opening one connection: the socket, TLS, the password and the database.

use std::io::{self, ErrorKind, Read, Write};
use std::net::{SocketAddr, ToSocketAddrs};
use std::path::Path;
use std::sync::Arc;

use rustls::pki_types::ServerName;
use rustls::{ClientConfig, ClientConnection, RootCertStore, StreamOwned};
use ttlsim_engine::Reply;

use crate::resp::Connection;
use crate::resp::url::{Place, Url};
use crate::target::process::Address;

pub trait Stream: Read + Write + Send {}

impl<S: Read + Write + Send> Stream for S {}

pub type Link = Connection<Box<dyn Stream>>;

#[derive(Clone)]
pub struct Dialler {
    address: Address,
    tls: Option<(Arc<ClientConfig>, ServerName<'static>)>,
    login: Option<Url>,
}

impl Dialler {
    /// For a server that we started.
    pub fn plain(address: Address) -> Self {
        Self { address, tls: None, login: None }
    }

    /// Settles on one of the host's addresses, so that every connection reaches the same server.
    pub fn of(url: &Url) -> io::Result<Self> {
        let mut dialler = Self::locate(url)?;
        // A password from the environment is not sent to a server that answers without one.
        if url.password.is_some() && url.password_is_ambient {
            dialler.login = Some(Url { password: None, ..url.clone() });
            let answer = dialler.dial().and_then(|mut link| link.call(["PING"]));
            if !matches!(answer, Ok(Reply::Status(_))) {
                dialler.login = Some(url.clone());
            }
        }
        Ok(dialler)
    }

    fn locate(url: &Url) -> io::Result<Self> {
        let login = Some(url.clone());
        let (host, port, tls) = match &url.place {
            Place::Unix(path) => {
                return Ok(Self { login, ..Self::plain(Address::Unix(path.clone())) });
            }
            Place::Tcp { host, port, tls } => (host.as_str(), *port, *tls),
        };
        let mut found = Err(io::Error::other("the host has no address"));
        for address in (host, port).to_socket_addrs()?.map(Address::Tcp) {
            found = found.or_else(|_| address.connect().map(|_| address));
        }
        let name = || ServerName::try_from(host.to_owned()).map_err(io::Error::other);
        let tls = if tls { Some((trusting(url.authorities.as_deref())?, name()?)) } else { None };
        Ok(Self { address: found?, tls, login })
    }

    /// Turns to another node of the same Cluster, with the same login and the same name for TLS.
    pub fn redirect(&mut self, node: SocketAddr) {
        self.address = Address::Tcp(node);
    }

    /// The database that connections start in.
    pub fn db(&self) -> i64 {
        self.login.as_ref().map_or(0, |url| url.db)
    }

    /// A connection, logged in.
    pub fn dial(&self) -> io::Result<Link> {
        let (mut link, greetings) = self.greet()?;
        for refusal in greetings {
            if let Reply::Error(why) = link.receive()? {
                let message = format!("{refusal}: {}", self.scrub(&why));
                return Err(io::Error::new(ErrorKind::PermissionDenied, message));
            }
        }
        Ok(link)
    }

    /// Tries a command that the server may lack. Some proxies say so by hanging up.
    pub fn ask(&self, link: &mut Link, command: &[&str]) -> io::Result<Reply> {
        let reply = match link.call(command) {
            Err(error) if error.kind() != ErrorKind::TimedOut => Reply::error("ERR no answer"),
            reply => reply?,
        };
        if matches!(reply, Reply::Error(_)) {
            *link = self.dial()?;
        }
        Ok(reply)
    }

    /// A connection with its login queued, and what an error would mean for each reply to come.
    pub fn greet(&self) -> io::Result<(Link, Vec<&'static str>)> {
        let socket = self.address.connect()?;
        let mut link: Link = Connection::new(match self.tls.clone() {
            None => Box::new(socket),
            Some((config, name)) => {
                let session = ClientConnection::new(config, name).map_err(io::Error::other)?;
                Box::new(StreamOwned::new(session, socket))
            }
        });
        let mut greetings = Vec::new();
        if let Some(Url { user, password: Some(password), .. }) = &self.login {
            link.queue([Some("AUTH"), user.as_deref(), Some(password)].into_iter().flatten());
            greetings.push("it refuses the password");
        }
        if self.db() != 0 {
            link.queue(["SELECT", &self.db().to_string()]);
            greetings.push("it refuses the database");
        }
        Ok((link, greetings))
    }

    /// An error of the server's, fit to be shown.
    pub fn scrub(&self, error: &[u8]) -> String {
        let text = String::from_utf8_lossy(error);
        self.login.as_ref().map_or(text.to_string(), |url| url.scrub(&text))
    }

    /// Why a first connection failed, with the usual remedy.
    pub fn explain(&self, error: &io::Error) -> String {
        let is_tls = error.get_ref().and_then(|inner| inner.downcast_ref::<rustls::Error>());
        let hint = match self.tls {
            None if matches!(self.address, Address::Unix(_)) => "",
            None => " (if it speaks TLS, write rediss://)",
            Some(_) => " (if it does not speak TLS, write redis://)",
        };
        match (is_tls, error.kind()) {
            (Some(rustls::Error::InvalidCertificate(why)), _) => format!(
                "its certificate is not trusted: {why} (SSL_CERT_FILE names the authorities to trust)"
            ),
            (Some(why), _) => format!("TLS failed: {why}{hint}"),
            (_, ErrorKind::TimedOut) => format!("it does not answer{hint}"),
            (_, ErrorKind::UnexpectedEof | ErrorKind::ConnectionReset | ErrorKind::BrokenPipe) => {
                format!("it closed the connection{hint}")
            }
            // What is not RESP may be an echo of the password.
            (_, ErrorKind::InvalidData) => format!("it does not speak RESP{hint}"),
            _ => error.to_string(),
        }
    }
}

/// Trusts the authorities in a file, or else those that the system trusts.
fn trusting(file: Option<&Path>) -> io::Result<Arc<ClientConfig>> {
    let found = match file {
        Some(_) => rustls_native_certs::load_certs_from_paths(file, None),
        None => rustls_native_certs::load_native_certs(),
    };
    let mut roots = RootCertStore::empty();
    roots.add_parsable_certificates(found.certs);
    if let Some(error) = found.errors.into_iter().next().filter(|_| roots.is_empty()) {
        return Err(io::Error::other(format!("cannot read the trusted certificates: {error}")));
    }
    #[allow(deprecated, reason = "`ring` has no post-quantum key exchange, but builds everywhere")]
    let builder = ClientConfig::builder();
    Ok(Arc::new(builder.with_root_certificates(roots).with_no_client_auth()))
}
