mod expr;
mod input;
mod merge;
mod pointer;
