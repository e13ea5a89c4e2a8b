mod arithmetic;
mod logarithms;
mod pool;
mod squares;
mod world;
