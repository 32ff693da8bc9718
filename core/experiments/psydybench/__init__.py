"""PsyDyBench (Vaid & Whillans 2026): do personas vary from day to day as people do?"""
