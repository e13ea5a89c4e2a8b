mod files;
mod links;
mod network;
