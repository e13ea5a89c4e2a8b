mod arithmetic;
mod logarithms;
mod pool;
mod world;
